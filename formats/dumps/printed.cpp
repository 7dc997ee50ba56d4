#include "formats/dumps/printed.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"

namespace opscope::dumps {
namespace {

std::optional<std::vector<Dim>> named_shape(std::string_view word) {
    static const std::map<std::string_view, std::vector<Dim>> kShapes{
        {"scalar", {}},     {"vector", {{}}},          {"matrix", {{}, {}}},         {"row", {{1}, {}}},
        {"col", {{}, {1}}}, {"tensor3", {{}, {}, {}}}, {"tensor4", {{}, {}, {}, {}}}};
    if (const auto found = kShapes.find(word); found != kShapes.end()) {
        return found->second;
    }
    const auto rank = word.ends_with('D') ? parse_integer(word.substr(0, word.size() - 1)) : std::nullopt;
    return rank && *rank >= 0 && *rank <= 64 ? std::optional(std::vector<Dim>(*rank)) : std::nullopt;
}

/// The class of a scalar op, from any spelling of it: "true_div", "True_div", "TrueDiv".
std::string_view scalar_class(std::string_view printed) {
    static const auto kClasses = [] {
        std::map<std::string, std::string_view> classes{{"truedivide", "TrueDiv"},
                                                        {"floordivide", "IntDiv"},
                                                        {"floordiv", "IntDiv"},
                                                        {"inv", "Reciprocal"},
                                                        {"sgn", "Sign"},
                                                        {"fill", "Second"},
                                                        {"scalarsigmoid", "Sigmoid"},
                                                        {"scalarsoftplus", "Softplus"},
                                                        {"scalarlog1mexp", "Log1mexp"},
                                                        {"scalarmaximum", "Maximum"},
                                                        {"scalarminimum", "Minimum"}};
        for (const std::string_view name :
             split("Abs Add AND ArcCos ArcCosh ArcSin ArcSinh ArcTan ArcTan2 ArcTanh BetaInc Cast Ceil Clip "
                   "Composite Cos Cosh EQ Erf Erfc Erfcinv Erfcx Erfinv Exp Exp2 Expm1 Floor Gamma GammaInc "
                   "GammaIncC GammaLn GE GT I0 I1 Identity IntDiv Invert IsInf IsNan Iv Ive J0 J1 Jv LE Log Log10 "
                   "Log1mexp Log1p Log2 LT Maximum Minimum Mod Mul Neg NEQ OR PolyGamma Pow Psi Reciprocal "
                   "RoundHalfAwayFromZero RoundHalfToEven ScalarLoop Second Sigmoid Sign Sin Sinh Softplus Sqr "
                   "Sqrt Sub Switch Tan Tanh TriGamma TrueDiv Trunc XOR",
                   ' ')) {
            classes.emplace(to_lower(name), name);
        }
        return classes;
    }();
    const auto found = kClasses.find(to_lower(replace_all(printed, "_", "")));
    return found == kClasses.end() ? "" : found->second;
}

std::string class_of(std::string_view head) {
    static const std::map<std::string_view, std::string_view> kPrintedAs{
        {"ExpandDims", "DimShuffle"},
        {"Transpose", "DimShuffle"},
        {"MatrixTranspose", "DimShuffle"},
        {"DropDims", "DimShuffle"},
        {"Squeeze", "DimShuffle"},
        {"SetSubtensor", "IncSubtensor"},
        {"AdvancedSetSubtensor", "AdvancedIncSubtensor"},
        {"dot", "Dot"},
        {"GpuReduce", "GpuCAReduceCPY"},
        {"Cumsum", "CumOp"},
        {"Cumprod", "CumOp"},
        {"if", "IfElse"},
        {"Reduce", "CAReduce"},
        {"Check", "CheckParameterValue"},
        {"for", "Scan"},
        {"forall_inplace", "Scan"},
        {"do_while", "Scan"},
        {"do_whileall_inplace", "Scan"}};
    head.remove_prefix(head.starts_with("Inplace") ? 7 : 0);
    if (head.ends_with("_rv")) {
        std::string name = replace_all(head.substr(0, head.size() - 3), "_", "") + "RV";
        name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
        return name;
    }
    const auto found = kPrintedAs.find(head);
    return std::string(found == kPrintedAs.end() ? head : found->second);
}

struct Label {
    std::string_view head;
    std::string_view braces;  ///< between the first { and the last }
};

Label split_label(std::string_view label) {
    if (label.starts_with('<') && contains(label, " object at ")) {
        const std::string_view path = label.substr(1, label.find(' ') - 1);
        return {path.substr(path.rfind('.') + 1)};
    }
    label.remove_prefix(label.starts_with('[') ? 1 : 0);
    const std::size_t open = label.find('{');
    const std::size_t close = label.rfind('}');
    return {label.substr(0, label.find_first_of("{(<,[")),
            open != std::string_view::npos && close != std::string_view::npos && close > open
                ? label.substr(open + 1, close - open - 1)
                : ""};
}

void describe_scalar_op(const Label& label, Node& node) {
    const std::string_view known = scalar_class(label.head);
    node.attributes.set("scalar_op", std::string(known.empty() ? label.head : known));
    if (known == "Composite" && label.braces != "...") {
        node.attributes.set("formula", std::string(label.braces));
    }
}

}  // namespace

std::optional<std::vector<Dim>> parse_printed_shape(std::string_view text) {
    const std::size_t open = text.find('(');
    if (open == std::string_view::npos) {
        return named_shape(trim(text.substr(0, text.find(')'))));
    }
    std::vector<Dim> dims;
    for (const std::string_view part : split(text.substr(open + 1, text.find(')') - open - 1), ',')) {
        if (trim(part) == "True") {
            dims.push_back({1});
        } else if (!trim(part).empty()) {
            dims.push_back({std::max<std::int64_t>(parse_integer(trim(part)).value_or(-1), -1)});
        }
    }
    return dims;
}

Type parse_printed_type(std::string_view text) {
    const std::size_t open = text.find('(');
    if (contains(text, "Random") || contains(text, "RNG")) {
        return {.kind = TypeKind::Random};
    }
    if (text.starts_with("NoneType") || text == "slice" || text.starts_with("SliceType")) {
        return {.kind = text.starts_with("NoneType") ? TypeKind::None : TypeKind::Slice};
    }
    if (open == std::string_view::npos) {
        constexpr std::string_view kLetters = "bwilfd";
        constexpr std::array kTypes{DType::Int8,  DType::Int16,   DType::Int32,
                                    DType::Int64, DType::Float32, DType::Float64};
        if (const std::size_t letter = text.empty() ? std::string_view::npos : kLetters.find(text[0]);
            letter != std::string_view::npos && named_shape(text.substr(1))) {
            return {kTypes[letter], named_shape(text.substr(1))};
        }
        const DType dtype = parse_dtype(text).value_or(DType::Unknown);
        return dtype == DType::Unknown ? Type() : scalar_type(dtype);
    }
    const std::string_view inside = text.substr(open + 1);
    const std::size_t end = inside.find_first_of(",)");
    const auto dtype = parse_dtype(trim(inside.substr(0, end)));
    if (!dtype || end == std::string_view::npos) {
        return {};
    }
    if (inside[end] == ')') {
        return scalar_type(*dtype);
    }
    const bool is_old_cuda = text.starts_with(kOldCudaArray);
    return {*dtype, parse_printed_shape(inside.substr(end + 1)),
            text.starts_with("Sparse") ? TypeKind::Sparse : TypeKind::Tensor,
            is_old_cuda || text.starts_with("GpuArrayType"), std::string(is_old_cuda ? kOldCudaArray : "")};
}

Node parse_printed_op(std::string_view label, bool is_scalar) {
    const Label parts = split_label(label);
    const std::string_view head = parts.head.empty() ? label : parts.head;
    Node node{label.starts_with('[') ? "RandomVariableWithCoreShape" : class_of(head)};
    // Aesara prints its matrix inverse as Inv, which was once the scalar reciprocal.
    const std::string_view scalar = parts.head == "Inv" && !is_scalar ? "" : scalar_class(parts.head);
    if (node.op == "Elemwise" || node.op == "GpuElemwise") {
        describe_scalar_op(split_label(parts.braces), node);
    } else if (!scalar.empty()) {
        describe_scalar_op(parts, node);
        node.op = is_scalar ? scalar : "Elemwise";
        if (is_scalar) {
            node.attributes.erase("scalar_op");
        }
    } else if (!parts.braces.empty()) {
        node.attributes.set("detail", std::string(parts.braces));
    }
    if (contains(label, "acc=float64") || contains(label, "acc_dtype=float64")) {
        node.attributes.set("acc_dtype", "float64");
    }
    return node;
}

Value parse_printed_leaf(std::string_view label, Type type) {
    // A variable with no name prints as its type, after "*2-" if it is an input of an inner graph.
    const std::size_t bracket = label.starts_with('*') ? label.find("-<") + 1 : 0;
    if (label.substr(bracket).starts_with('<') && label.ends_with('>')) {
        const Type printed = parse_printed_type(label.substr(bracket + 1, label.size() - bracket - 2));
        if (printed != Type()) {
            return {ValueKind::Input, "", type.dtype == DType::Unknown ? printed : type};
        }
    }
    const Label parts = split_label(label);
    const bool has_class = parts.head.ends_with("Constant") && label.ends_with('}');
    std::string_view text = has_class ? parts.braces : label;
    const bool is_literal = parse_real(text) || text.starts_with('[') || text == "True" || text == "False" ||
                            text == "NoneConst" || text.starts_with("slice(");
    if (!has_class && !is_literal) {
        const bool is_unnamed = label.starts_with("RNG(") || contains(label, " at 0x");
        return {ValueKind::Input, is_unnamed ? "" : std::string(label), std::move(type)};
    }
    Value value{ValueKind::Constant, "", std::move(type)};
    value.literal = std::string(text);
    text.remove_prefix(contains(text, ") of ") ? text.find(") of ") + 5 : 0);
    const auto number = parse_real(replace_all(replace_all(text, "[", ""), "]", ""));
    if (number && value.type.elements() == 1 && !numpy_code(value.type.dtype).empty() &&
        dtype_bits(value.type.dtype) <= 64) {
        const std::vector<std::int64_t> ones(value.type.rank(), 1);
        value.data = std::make_shared<const Array>(Array::of_reals(value.type.dtype, ones, {&*number, 1}));
        value.literal = {};
    }
    return value;
}

}  // namespace opscope::dumps
