// Kernels with one work item for each element: elementwise programs, copies, gather and scatter.
#include <algorithm>

#include "base/text.h"
#include "exec/core/failure.h"
#include "exec/gpu/kernel_source.h"

namespace opscope::exec {
namespace {

/// The texts for 0, 1, ..., count - 1, run together.
template <class Make>
std::string repeated(std::size_t count, const Make& make) {
    std::string text;
    for (std::size_t at = 0; at < count; ++at) {
        text += make(at);
    }
    return text;
}

/// The same for a format whose {0} is the number.
std::string numbered(std::size_t count, const std::string& form) {
    return repeated(count, [&](std::size_t at) { return fmt::format(fmt::runtime(form), at); });
}

/// Declares c0, c1, ..., the coordinates of position i in the shape n0, n1, ...
std::string coordinates(int rank) {
    std::string text = "        count rest = i;\n";
    for (int axis = rank - 1; axis > 0; --axis) {
        text += fmt::format("        count c{0} = rest % (count)n{0}; rest /= (count)n{0};\n", axis);
    }
    return text + "        count c0 = rest;\n";
}

std::string strided_parameter(std::string_view type, const std::string& name, int rank) {
    return fmt::format("ARRAY({}, {}){}, ", type, name, numbered(rank, ", i64 " + name + "_{0}"));
}

/// The offset of the element at those coordinates.
std::string strided_offset(const std::string& name, int rank) {
    return name + "_offset" + numbered(rank, " + (delta)c{0} * (delta)" + name + "_{0}");
}

std::string pack_type(DType dtype, std::string_view name) {
    return fmt::format("typedef struct ALIGNED({}) {{ {} v[4]; }} {};\n", 4 * dtype_size(dtype), device_type(dtype),
                       name);
}

class Operands {
public:
    explicit Operands(const ScalarProgram& program) : program_(program) {}

    std::size_t size() const { return program_.inputs + program_.outputs.size(); }
    DType dtype(std::size_t at) const {
        return at < program_.inputs ? program_.input_type(at) : program_.output_type(at - program_.inputs);
    }
    std::string_view type(std::size_t at) const { return device_type(dtype(at)); }
    static std::string name(std::size_t at) { return "a" + std::to_string(at); }

    /// Applies the program to `element(k)` for each operand k.
    template <class Element>
    std::string apply(const Element& element, std::string_view position) const {
        const std::size_t inputs = program_.inputs;
        const std::size_t outputs = program_.outputs.size();
        return "{ " +
               repeated(outputs, [&](std::size_t at) { return fmt::format("{} r{}; ", type(inputs + at), at); }) +
               "apply(" + repeated(inputs, [&](std::size_t at) { return element(at) + ", "; }) + std::string(position) +
               numbered(outputs, ", &r{0}") + "); " +
               repeated(outputs, [&](std::size_t at) { return fmt::format("{} = r{}; ", element(inputs + at), at); }) +
               "}\n";
    }

    std::string pack_types() const {
        return repeated(size(), [&](std::size_t at) { return pack_type(dtype(at), "pack" + std::to_string(at)); });
    }

    /// Applies the program to the four elements at each `address(k)`, or to the one element of a uniform input.
    template <class Address>
    std::string apply_to_packs(const Address& address, const std::vector<bool>& uniform) const {
        const auto is_uniform = [&](std::size_t at) { return at < program_.inputs && uniform[at]; };
        const auto load = [&](std::size_t at) {
            if (at >= program_.inputs) {
                return fmt::format("        pack{0} p{0};\n", at);
            }
            return is_uniform(at) ? fmt::format("        {} p{} = *({});\n", type(at), at, address(at))
                                  : fmt::format("        pack{0} p{0} = *(GLOBAL pack{0}*)({1});\n", at, address(at));
        };
        const auto element = [&](std::size_t at) { return fmt::format("p{}{}", at, is_uniform(at) ? "" : ".v[k]"); };
        const auto store = [&](std::size_t at) {
            return at < program_.inputs ? ""
                                        : fmt::format("        *(GLOBAL pack{0}*)({1}) = p{0};\n", at, address(at));
        };
        return repeated(size(), load) + "        UNROLLED for (i32 k = 0; k < 4; ++k) " +
               apply(element, "4 * (i64)i + k") + repeated(size(), store);
    }

    KernelDescription describe(std::string_view form) const {
        std::vector<std::string> ops;
        for (const Instruction& instruction : program_.instructions) {
            if (instruction.op > ScalarOp::Constant && !is_between(instruction.op, ScalarOp::Carry, ScalarOp::Assign)) {
                ops.emplace_back(info_of(instruction.op).name);
            }
        }
        const std::string types = repeated(size(), [&](std::size_t at) {
            const std::string comma = at > 0 ? ", " : "";
            return (at == program_.inputs ? " -> " : comma) + std::string(dtype_name(dtype(at)));
        });
        const std::string plain = program_.inputs == 0 ? "fill" : "copy";
        return {ops.empty() ? plain : "elementwise",
                (ops.empty() ? plain : join(ops, " ")) + " (" + std::string(form) + ")", std::string(trim(types))};
    }

private:
    const ScalarProgram& program_;
};

constexpr std::string_view kTranspose = R"(
KERNEL void run(ARRAY($T, target), i64 target_batch, i64 target_row, ARRAY($T, source), i64 source_batch,
                i64 source_column, i64 rows, i64 columns) {
    SHARED $T tile[32][33];  // the extra column keeps a column's elements in different banks
    u32 group = GROUP, across = (columns + 31) / 32, down = (rows + 31) / 32;
    i64 left = (i64)(group % across) * 32, top = (i64)(group / across % down) * 32, batch = group / across / down;
    i32 x = ITEM % 32;
    UNROLLED for (i32 k = 0, y = ITEM / 32; k < 4; ++k, y += 8)
        if (top + x < rows && left + y < columns)
            tile[y][x] = source[source_offset + batch * source_batch + (left + y) * source_column + top + x];
    BARRIER;
    UNROLLED for (i32 k = 0, y = ITEM / 32; k < 4; ++k, y += 8)
        if (top + y < rows && left + x < columns)
            target[target_offset + batch * target_batch + (top + y) * target_row + left + x] = tile[x][y];
}
)";

/// Combines `value` into `*place`, whatever other work items do to it. The first try guesses that it holds zero,
/// because a plain read would race with their writes.
std::string atomic_combine(const IndexingForm& form, std::string& helpers) {
    const std::string type(device_type(form.dtype));
    std::string exchange =
        substitute(R"(
        for ($B seen = 0, tried = ~seen; tried != seen;) {
            $T old = $FROM(tried = seen);
            seen = exchange_$B((GLOBAL $B*)place, tried, $INTO($COMBINED));
        }
)",
                   {{"B", dtype_size(form.dtype) == 4 ? "u32" : "u64"},
                    {"FROM", is_float(form.dtype) ? "bits_to_" + type : "(" + type + ")"},
                    {"INTO", is_float(form.dtype) ? type + "_to_bits" : "(u64)"},
                    {"COMBINED", scalar_expression(form.combine, form.dtype, {"old", "value"}, helpers)},
                    {"T", type}});
    if (form.combine != ScalarOp::Add || !is_float(form.dtype)) {
        return exchange;
    }
    // A driver defines the macro where the hardware has the instruction.
    return fmt::format("#ifdef add_{0}_atomically\n        add_{0}_atomically(place, value);\n#else{1}#endif\n", type,
                       exchange);
}

std::string indexing_action(const IndexingForm& form, std::string& helpers) {
    const std::string dense = "dense[" + strided_offset("dense", form.rank) + "]";
    if (form.task == IndexingForm::Task::Gather) {
        return form.packed ? "        pack value = {{0}};\n        if (valid) value = *(GLOBAL pack*)place;\n        "
                             "*(GLOBAL pack*)&" +
                                 dense + " = value;\n"
                           : "        " + dense + " = valid ? *place : 0;\n";
    }
    const std::string claim = "claims + claims_offset + claim";
    if (form.task == IndexingForm::Task::Claim) {
        return "        if (valid && i % (count)block == 0) raise_i32(" + claim + ", (i32)(i / (count)block));\n";
    }
    const std::string start =
        fmt::format("        if (!valid) continue;\n        {} value = {};\n", device_type(form.dtype), dense);
    return start + (form.combine == ScalarOp::Assign
                        ? "        if (*(" + claim + ") == (i32)(i / (count)block)) *place = value;\n"
                        : atomic_combine(form, helpers));
}

}  // namespace

KernelSource flat_map_source(const ScalarProgram& program, const std::vector<bool>& uniform) {
    const Operands all(program);
    const auto parameter = [&](std::size_t at) { return strided_parameter(all.type(at), Operands::name(at), 0); };
    const auto address = [&](std::size_t at, std::string_view position) {
        return fmt::format("a{0} + a{0}_offset + {1}", at, at < program.inputs && uniform[at] ? "0" : position);
    };
    std::string text = scalar_function(program) + all.pack_types();
    text += "KERNEL void run(" + repeated(all.size(), parameter) + "i64 size) {\n    EACH(i64, i, size / 4) {\n";
    text += all.apply_to_packs([&](std::size_t at) { return address(at, "4 * i"); }, uniform);
    text += "    }\n    i64 last = size / 4 * 4 + ITEM;\n    if (GROUP == 0 && last < size) ";
    text += all.apply([&](std::size_t at) { return "*(" + address(at, "last") + ")"; }, "last") + "}\n";
    return {all.describe("contiguous"), text};
}

KernelSource strided_map_source(const ScalarProgram& program, int rank, bool wide, const std::vector<bool>& uniform) {
    const Operands all(program);
    const auto address = [&](std::size_t at) {
        return Operands::name(at) + " + (" + strided_offset(Operands::name(at), rank) + ")";
    };
    const bool packed = !uniform.empty();
    std::string text = scalar_function(program) + counting_types(wide) + all.pack_types() + "KERNEL void run(";
    text +=
        repeated(all.size(), [&](std::size_t at) { return strided_parameter(all.type(at), Operands::name(at), rank); });
    text += "i64 size" + numbered(rank, ", i64 n{0}") + ") {\n    EACH(count, i, (count)size) {\n" + coordinates(rank);
    text += packed ? all.apply_to_packs(address, uniform)
                   : "        " + all.apply([&](std::size_t at) { return "*(" + address(at) + ")"; }, "i");
    return {all.describe(fmt::format("strided{}, rank {}", packed ? " in fours" : "", rank)), text + "    }\n}\n"};
}

KernelSource transpose_source(DType dtype) {
    return {{"transpose", "transpose", std::string(dtype_name(dtype))},
            substitute(kTranspose, {{"T", device_type(dtype)}})};
}

KernelSource indexing_source(const IndexingForm& form) {
    const std::string_view type = device_type(form.dtype);
    const auto count = static_cast<std::size_t>(form.indices);
    const auto index = [](std::size_t at) { return "index" + std::to_string(at); };
    std::string helpers;
    std::string text = "KERNEL void run(" + strided_parameter(type, "indexed", form.rank) +
                       strided_parameter(type, "dense", form.rank);
    text += repeated(count, [&](std::size_t at) { return strided_parameter("i64", index(at), form.rank); });
    text += numbered(count, "i64 size{0}, i64 stride{0}, ") +
            "ARRAY(i32, claims), ARRAY(i64, errors), i64 culprit, i64 block, i64 size";
    text += numbered(form.rank, ", i64 n{0}") + ") {\n    EACH(count, i, (count)size) {\n" + coordinates(form.rank);
    text +=
        "        i64 at = " + strided_offset("indexed", form.rank) + ", claim = 0, k;\n        bool valid = true;\n";
    text += repeated(count, [&](std::size_t at) {
        return fmt::format(R"(        k = index{0}[{1}];
        if (k < -size{0} || k >= size{0}) {{
            valid = false;
            if (errors[0] == 0) {{ errors[1] = k; errors[2] = size{0}; errors[0] = culprit + 1; }}
        }}
        k += k < 0 ? size{0} : 0; at += k * stride{0}; claim = claim * size{0} + k;
)",
                           at, strided_offset(index(at), form.rank));
    });
    text += fmt::format("        GLOBAL {}* place = indexed + (valid ? at : 0);\n", type) +
            indexing_action(form, helpers) + "    }\n}\n";
    const bool gathers = form.task == IndexingForm::Task::Gather;
    const std::string_view scatter = form.task == IndexingForm::Task::Claim ? "claim" : info_of(form.combine).name;
    const std::string_view how = gathers ? "gather" : scatter;
    return {{gathers ? "gather" : "scatter",
             fmt::format("{} ({}, rank {})", how, plural(form.indices, "index array"), form.rank),
             std::string(dtype_name(form.dtype))},
            helpers + counting_types(form.wide) + pack_type(form.dtype, "pack") + text};
}

}  // namespace opscope::exec
