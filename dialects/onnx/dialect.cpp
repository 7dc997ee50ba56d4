// Joins ONNX's schemas with the tables in this folder.
#include <algorithm>
#include <deque>
#include <mutex>

#include "base/text.h"
#include "dialects/onnx/ops.h"
#include "dialects/signature.h"

namespace opscope {

std::string_view onnx_schemas_text();

namespace dialects::onnx {
namespace {

enum Column : std::uint8_t {
    kDomain,
    kOp,
    kSince,
    kOrigin,
    kInputs,
    kOutputs,
    kVariables,
    kInputNames,
    kOutputNames,
    kDefaults
};

std::vector<std::string_view> words_of(std::string_view text, char separator = ' ') {
    return text.empty() ? std::vector<std::string_view>() : split(text, separator);
}

std::vector<Parameter> parse_parameters(std::string_view text, const std::map<std::string_view, DTypeSet>& variables) {
    std::vector<Parameter> parameters;
    for (std::string_view word : words_of(text)) {
        const char mark = word.back();
        word.remove_suffix(contains("?+~", {&mark, 1}) ? 1 : 0);
        const auto variable = variables.find(word);
        parameters.push_back({word, variable != variables.end() ? variable->second : DTypeSet(word), mark == '?',
                              mark == '+' || mark == '~', mark == '~'});
    }
    return parameters;
}

Attribute parse_default(char kind, std::string_view text) {
    switch (kind) {
        case 'i': return parse_integer(text).value();
        case 'f': return parse_real(text).value();
        case 's': return std::string(text);
        default: break;
    }
    Attribute::List items;
    for (const std::string_view item : words_of(text, ',')) {
        items.push_back(parse_default(static_cast<char>(kind - 'A' + 'a'), item));
    }
    return items;
}

/// Inputs from First to Last, which ONNX Runtime's CUDA kernels read in host memory.
template <std::size_t First, std::size_t Last>
void pin_to_host(OpDefinition& definition) {
    definition.reads_on_host = [](const Node&, std::size_t input) { return input >= First && input <= Last; };
}

OpTable make_table() {
    OpTable all;
    for (const auto add : {add_attention, add_classical, add_control, add_creation, add_elementwise, add_images,
                           add_indexing, add_layout, add_products, add_reductions, add_sequences, add_signals}) {
        add(all);
    }
    all.amend("Softmax LogSoftmax com.microsoft.BiasSoftmax", [](OpDefinition& op) { op.traits.add(Trait::Softmax); });
    all.amend("If ConstantOfShape", pin_to_host<0, 0>);
    all.amend("Loop", pin_to_host<0, 1>);
    all.amend("Range", pin_to_host<0, 2>);
    all.amend(
        "Reshape Expand Tile Squeeze Unsqueeze Split TopK CumSum Trilu Upsample SequenceAt SequenceErase ReduceL1 "
        "ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare",
        pin_to_host<1, 1>);
    all.amend("OneHot Dropout", pin_to_host<1, 2>);
    all.amend("Pad Resize", pin_to_host<1, 3>);
    all.amend("Slice", pin_to_host<1, 4>);
    all.amend("SequenceInsert", pin_to_host<2, 2>);
    all.amend("MatMulInteger", pin_to_host<2, 3>);
    all.amend("NonMaxSuppression", pin_to_host<2, 4>);
    all.amend("LSTM GRU RNN", pin_to_host<4, 4>);
    return all;
}

/// The versions of one op. A model uses few ops, so each is parsed when first asked for.
class Versions {
public:
    void add_line(std::string_view line) { lines_.push_back(line); }

    const OpDefinition& at(int opset) {
        std::call_once(parsed_, [this] { parse(); });
        const auto after = std::ranges::upper_bound(signatures_, opset, {}, &TypeSignature::since);
        return definitions_[after - signatures_.begin()];
    }

private:
    void parse() {
        static const OpTable kTable = make_table();
        for (const std::string_view line : lines_) {
            const std::vector<std::string_view> fields = split(line, '\t');
            const std::string op(fields[kOp]);
            const std::string name = fields[kDomain].empty() ? op : std::string(fields[kDomain]) + "." + op;
            const OpDefinition* known = kTable.find(name);
            OpDefinition definition = known != nullptr ? *known : OpDefinition{.op = op, .name = name};
            definition.input_names = fields[kInputNames];
            for (const std::string_view entry : words_of(fields[kDefaults])) {
                const std::size_t equals = entry.find('=');
                definition.defaults.set(std::string(entry.substr(0, equals)),
                                        parse_default(entry[equals + 1], entry.substr(equals + 3)));
            }
            if (definitions_.empty()) {
                definitions_.push_back(definition);
            }
            definition.signature = &add_signature(fields);
            definitions_.push_back(std::move(definition));
        }
    }

    const TypeSignature& add_signature(const std::vector<std::string_view>& fields) {
        const auto variables = parse_type_variables(fields[kVariables]);
        const auto since = static_cast<int>(parse_integer(fields[kSince]).value());
        if (!signatures_.empty()) {
            signatures_.back().until = since - 1;
        }
        return signatures_.emplace_back(
            TypeSignature{since, 0, fields[kOrigin] != "runtime", fields[kOrigin] == "function",
                          parse_parameters(fields[kInputs], variables), parse_parameters(fields[kOutputs], variables),
                          fields[kOutputNames]});
    }

    std::vector<std::string_view> lines_;
    std::once_flag parsed_;
    std::deque<TypeSignature> signatures_;
    /// The first is for an opset that is older than the op, and has no signature.
    std::vector<OpDefinition> definitions_;
};

/// By domain, a tab, and op.
std::unordered_map<std::string_view, Versions> index_lines() {
    std::unordered_map<std::string_view, Versions> index;
    for (const std::string_view line : split(onnx_schemas_text(), '\n')) {
        if (!line.empty() && !line.starts_with('#')) {
            index[line.substr(0, line.find('\t', line.find('\t') + 1))].add_line(line);
        }
    }
    return index;
}

const OpDefinition* find(const Graph& /*graph*/, const Node& node) {
    // A local function may have the name of a standard op.
    const OpDefinition* call = find_call(node);
    return call != nullptr ? call : find_op(node.domain, node.op, node.opset);
}

}  // namespace

const OpDefinition* find_op(std::string_view domain, std::string_view op, int opset) {
    static auto index = index_lines();
    const auto found = index.find(std::string(domain) + "\t" + std::string(op));
    return found != index.end() ? &found->second.at(opset) : nullptr;
}

void set_dtype_from(Inference& at, std::string_view attribute, DType otherwise) {
    const Attribute* code = at.definition.attribute(at.node, attribute);
    const bool is_given = code != nullptr && code->as_integer() != 0;
    at.set_dtype(is_given ? dtype_from_onnx(code->as_integer()) : otherwise);
}

constinit const Dialect kDialect{
    .family = Family::Onnx,
    .name = "onnx",
    .find = find,
    .lacks_gpu_form = [](const OpDefinition&, const Graph&, const Node&) { return std::optional<HostReason>(); },
    .records_types = false,
    .has_optional_values = true,
    .broadcasts_open_axes = true,
    .weights_are_constants = true,
    .promotes_integers = false,
    .names_results = false,
    .usual_batch = 1,
    .advice = {
        .all_float64 = "export the model in float32",
        .float64_constant = "convert it to float32 before exporting; NumPy makes float64 by default",
        .float64_creation = "ask it for float32, as with dtype=torch.float32",
        .float64_accumulator = "set stash_type to 1 (float32)",
        .host_node = "check the original model with the --target of the provider that placed it, for the reason"}};

}  // namespace dialects::onnx
}  // namespace opscope
