// ONNX Runtime's GatherBlockQuantized: an embedding table that stays packed, of which only the wanted rows are read.
#include "exec/onnx/common.h"
#include "exec/onnx/families.h"

namespace opscope::exec::onnx {
namespace {

/// How small integers lie in bytes, lowest bits first.
struct Packing {
    int bits = 8;
    bool is_signed = false;
    /// True for uint8 data, whose shape counts bytes. False for int4 and uint4, whose shape counts numbers.
    bool in_rows = true;

    int per_byte() const { return 8 / bits; }

    int number_at(const std::uint8_t* bytes, std::int64_t position) const {
        const std::int64_t bit = position * bits;
        const int number = bytes[bit >> 3] >> (bit & 7) & ((1 << bits) - 1);
        const int sign = is_signed ? 1 << (bits - 1) : 0;
        return (number ^ sign) - sign;
    }
};

/// The kernel. Its inputs are the table's bytes, the indices, the scales and the optional zero points' bytes.
struct QuantizedGather {
    Packing packing;
    Dims declared_shape;  ///< of a table of 4-bit numbers
    std::int64_t gather_axis = 0;
    std::int64_t block_axis = 1;
    std::int64_t block_size = 0;

    Dims table_shape(const Tensor& bytes) const {
        Dims shape = packing.in_rows ? bytes.shape() : declared_shape;
        shape[checked_axis(-1, shape.size())] *= packing.in_rows ? packing.per_byte() : 1;
        return shape;
    }

    /// The numbers from one row of zero points to the next. A row of bytes is padded to a whole byte.
    std::int64_t zero_point_stride(const Call& call) const {
        const Tensor& scales = call.in(2);
        const std::int64_t row = scales.dim(-1);
        const std::int64_t stride = packing.in_rows ? divide_up(row, packing.per_byte()) * packing.per_byte() : row;
        const std::int64_t bytes = divide_up(scales.shape().product(0, scales.rank() - 1) * stride, packing.per_byte());
        if (call.has(3) && call.in(3).size() != bytes) {
            fail("the zero points take {} bytes, and the scales ask for {}", call.in(3).size(), bytes);
        }
        return stride;
    }

    void operator()(Call& call) const {
        const Tensor table = call.contiguous(call.in(0));
        const Tensor& indices = call.in(1);
        const Tensor& scales = call.in(2);
        const Tensor zero_points = call.has(3) ? call.contiguous(call.in(3)) : Tensor();
        const Dims shape = table_shape(table);
        const int gathered = checked_axis(gather_axis, shape.size());
        const int blocked = checked_axis(block_axis, shape.size());
        Dims blocks = shape;
        blocks[blocked] = divide_up(shape[blocked], block_size);
        require_shape(scales, blocks, "the scales");
        const std::int64_t zero_stride = zero_point_stride(call);
        const int usual_zero = packing.in_rows ? 1 << (packing.bits - 1) : 0;
        const std::int64_t after_blocked = shape.product(blocked + 1, shape.size());

        // Neighbours share a scale only if the blocks lie along the last axis. Gives how many numbers it wrote.
        const auto write_run = [&](float* target, std::int64_t first, std::int64_t most) {
            const std::int64_t line = first / after_blocked;
            const std::int64_t along = line % shape[blocked];
            const std::int64_t block_line = line / shape[blocked] * blocks[blocked] + along / block_size;
            const std::int64_t block = block_line * after_blocked + first % after_blocked;
            const std::int64_t left_in_block = std::min(block_size - along % block_size, shape[blocked] - along);
            const std::int64_t count = after_blocked == 1 ? std::min(most, left_in_block) : 1;
            const std::int64_t zero_at = block / blocks.back() * zero_stride + block % blocks.back();
            const int zero = zero_points ? packing.number_at(zero_points.data<std::uint8_t>(), zero_at) : usual_zero;
            const auto scale = static_cast<float>(scales.real(block));
            for (std::int64_t at = 0; at < count; ++at) {
                target[at] =
                    static_cast<float>(packing.number_at(table.data<std::uint8_t>(), first + at) - zero) * scale;
            }
            return count;
        };

        const Dims inner = shape.part(gathered + 1, shape.size());
        const Tensor& result = call.out(0, DType::Float32, shape.part(0, gathered) + indices.shape() + inner);
        const std::int64_t width = inner.product();
        const std::int64_t choices = shape[gathered];
        for (std::int64_t row = 0; row * width < result.size(); ++row) {
            float* target = result.data<float>() + row * width;
            const std::int64_t wanted = indices.integer(row % indices.size());
            if (wanted < -choices || wanted >= choices) {
                std::fill_n(target, width, 0.0F);  // as the op is defined, unlike Gather
                continue;
            }
            const std::int64_t first = (row / indices.size() * choices + (wanted + choices) % choices) * width;
            for (std::int64_t done = 0; done < width;) {
                done += write_run(target + done, first + done, width - done);
            }
        }
    }
};

/// No tensor holds 4-bit numbers, so a constant of them is passed as its bytes.
Slot bytes_of_table(const Lowering& n, std::size_t input) {
    const Array* constant = n.b.constant_of(n.in(input));
    if (constant != nullptr && is_integer(constant->dtype()) && dtype_bits(constant->dtype()) == 4) {
        return n.b.constant({DType::UInt8, {std::ssize(constant->bytes().view)}, constant->bytes()});
    }
    if (n.b.dtype(n.in(input)) != DType::UInt8) {
        fail("input {} must be uint8, or a constant of int4 or uint4", input);
    }
    return n.in(input);
}

Slot gather_block_quantized(const Lowering& n) {
    const Slots inputs{bytes_of_table(n, 0), n.in(1), n.in(2), n.optional(3) ? bytes_of_table(n, 3) : Slot()};
    QuantizedGather gather{.gather_axis = n.attributes.integer("gather_axis", 0),
                           .block_axis = n.attributes.integer("quantize_axis", 1),
                           .block_size = n.attributes.integer("block_size", 128)};
    const std::int64_t bits = n.attributes.integer("bits", 4);
    if ((bits != 2 && bits != 4 && bits != 8) || gather.block_size < 1 || gather.block_size > INT32_MAX) {
        fail("there is no kernel for {} bits in blocks of {}", bits, gather.block_size);
    }
    gather.packing.bits = static_cast<int>(bits);
    if (const Array* table = n.b.constant_of(n.in(0)); table != nullptr && table->dtype() != DType::UInt8) {
        gather.packing = {.bits = 4, .is_signed = is_signed_integer(table->dtype()), .in_rows = false};
        gather.declared_shape = Dims(table->shape());
    }
    return cast(n.b, on_host(n.b, "gather_quantized", inputs, DType::Float32, gather), n.b.dtype(n.in(2)));
}

}  // namespace

void add_gather_quantized(Converters& all) {
    all.add("com.microsoft.GatherBlockQuantized", gather_block_quantized);
}

}  // namespace opscope::exec::onnx
