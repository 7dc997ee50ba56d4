#pragma once

#include <initializer_list>
#include <string_view>
#include <variant>

#include "exec/core/tensor.h"

// OpenBLAS, loaded on first use.
namespace opscope::exec::blas {

/// For large factorisations and solves. Products are single-threaded here, and shared out by the caller.
void set_threads(int threads);

/// Where a matrix lies, in elements.
template <class T>
struct Matrix {
    T* data = nullptr;
    std::int64_t down = 0;
    std::int64_t across = 0;

    Matrix transposed() const { return {data, across, down}; }
    Matrix from(std::int64_t row, std::int64_t column) const {
        return {data + row * down + column * across, down, across};
    }
};

/// c = alpha a b + beta c, where c is rows × columns and row-major. One stride of each matrix is 1.
template <class T>
struct Product {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    Matrix<T> c;
    Matrix<const T> a;
    Matrix<const T> b;
    T alpha = 1;
    T beta = 0;
};

/// For float and double; no size is zero.
template <class T>
void multiply(const Product<T>& product);

/// Overwrites `right` with the solution. Both matrices have a usable MatrixLayout.
void solve_triangular(const Tensor& a, bool lower, bool unit_diagonal, const Tensor& right);

/// Stands for the two arguments WORK and LWORK.
struct Workspace {};

class Argument {
public:
    Argument(char letter) : value_(letter) {}
    Argument(int number) : value_(number) {}
    Argument(std::int64_t number);
    Argument(const Tensor& tensor) : value_(static_cast<void*>(tensor.data())) {}
    Argument(Workspace workspace) : value_(workspace) {}

    /// As Fortran takes it; null for a Workspace.
    void* address() const;

private:
    std::variant<char, int, void*, Workspace> value_;
};

/// Calls the LAPACK routine for the type of `matrix`, such as "potrf", with its arguments up to INFO, and gives INFO.
int lapack(const Tensor& matrix, std::string_view routine, std::initializer_list<Argument> arguments);

}  // namespace opscope::exec::blas
