#include "exec/inputs/inputs.h"

#include <cmath>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "exec/core/tensor.h"
#include "exec/inputs/generate.h"
#include "exec/ops/random.h"
#include "graph/users.h"

namespace opscope::exec {
namespace {

bool is_array(const Type& type) {
    return (type.kind == TypeKind::Tensor || type.kind == TypeKind::Scalar) && is_supported(type.dtype);
}

void require_shape(const std::string& name, const Type& type, const Integers& shape) {
    bool fits = !type.shape || type.shape->size() == shape.size();
    for (std::size_t axis = 0; fits && type.shape && axis < shape.size(); ++axis) {
        fits = !(*type.shape)[axis].known() || (*type.shape)[axis].size == shape[axis];
    }
    if (!fits) {
        throw InputError(fmt::format("input {} is {}, so it cannot have shape ({})", quoted(name),
                                     printable(to_string(type)), sizes_text(shape)));
    }
}

/// Floats may be rounded. Anything else must keep its value.
Array converted(const std::string& name, const Array& array, DType dtype) {
    if (array.is_numeric() && is_supported(dtype)) {
        std::vector<double> reals(static_cast<std::size_t>(array.size()));
        std::ranges::generate(reals, [&, at = std::int64_t{0}]() mutable { return array.real_at(at++); });
        Array result = is_float(dtype) ? Array::of_reals(dtype, array.shape(), reals)
                                       : Array::of_integers(dtype, array.shape(), array.integers());
        if (is_float(dtype) || std::ranges::all_of(reals, [&, at = std::int64_t{0}](double real) mutable {
                return result.real_at(at++) == real;
            })) {
            return result;
        }
    }
    throw InputError(fmt::format("input {} is {}, which cannot hold the {} values given for it", quoted(name),
                                 dtype_name(dtype), dtype_name(array.dtype())));
}

std::int64_t bytes_to_generate(const std::string& name, const Recipe& recipe) {
    try {
        return checked_size(Dims(recipe.shape)) * static_cast<std::int64_t>(dtype_size(recipe.dtype));
    } catch (const Failure& failure) {
        throw RunError(quoted(name) + " cannot be generated: " + failure.what());
    }
}

}  // namespace

InputSet::InputSet(const Model& model, const RunOptions& options) : model_(model), options_(options) {
    std::set<std::string> taken;
    for (const ValueId id : model.top().inputs) {
        const Value& value = model.top().values[id];
        const bool named = !value.name.empty() && taken.insert(value.name).second;
        Input& input = inputs_.emplace_back(Input{named ? value.name : "i" + std::to_string(inputs_.size()), &value});
        if (value.data && !(options.shapes.contains(input.name) && value.kind == ValueKind::Input)) {
            input.shape = value.data->shape();
            input.array = value.data->has_data() ? std::optional(*value.data) : std::nullopt;
        }
        if (needs_generating(input) &&
            std::max(value.type.rank(), input.shape ? static_cast<int>(input.shape->size()) : 0) > kMaxRank) {
            throw RunError(fmt::format("input {} has more than {} axes", quoted(input.name), kMaxRank));
        }
    }
    std::vector<std::string> unmatched;
    std::ranges::for_each(options.inputs, [&](const NamedArray& given) { take_array(given, unmatched); });
    const auto is_open = [&](const Input& input) {
        return needs_generating(input) && input.value->kind == ValueKind::Input;
    };
    if (!unmatched.empty() && std::ranges::any_of(inputs_, is_open)) {
        throw InputError("the graph has no input " + quoted(unmatched[0]) + suggestion(unmatched[0], names()) +
                         " (its inputs are " + shorten(printable(join(names(), ", ")), 300) + ")");
    }
    std::ranges::for_each(unmatched,
                          [&](const std::string& name) { notes_.push_back("the graph has no input " + quoted(name)); });
    if (!options.shapes.empty() || options.schedule == Schedule::Memory ||
        std::ranges::any_of(inputs_, [&](const Input& input) { return needs_generating(input); })) {
        infer();
    }
}

std::vector<std::string_view> InputSet::names() const {
    std::vector<std::string_view> names;
    std::ranges::for_each(inputs_, [&](const Input& input) { names.emplace_back(input.name); });
    return names;
}

bool InputSet::needs_generating(const Input& input) const {
    return !input.array && is_array(input.value->type);
}

/// By name; else NumPy's arr_N by position; else the only array for the only input.
void InputSet::take_array(const NamedArray& given, std::vector<std::string>& unmatched) {
    const auto is_plain = [](const Input& input) { return input.value->kind == ValueKind::Input; };
    auto input = std::ranges::find(inputs_, given.name, &Input::name);
    const auto position = given.name.starts_with("arr_") ? parse_integer(given.name.substr(4)) : std::nullopt;
    if (input == inputs_.end() && position && *position >= 0 && *position < std::ssize(inputs_)) {
        input = inputs_.begin() + *position;
    } else if (input == inputs_.end() && options_.inputs.size() == 1 && std::ranges::count_if(inputs_, is_plain) == 1) {
        input = std::ranges::find_if(inputs_, is_plain);
    } else if (input == inputs_.end()) {
        // Text beside the arrays is a remark, and no misspelt input.
        if (given.array.has_data()) {
            unmatched.push_back(given.name);
        }
        return;
    }
    if (!given.array.has_data()) {
        throw InputError("the array given for input " + quoted(input->name) + " holds no plain numbers");
    }
    const Type& type = input->value->type;
    require_shape(input->name, type, given.array.shape());
    const DType dtype = type.kind == TypeKind::Random ? kRandomStateType : type.dtype;
    input->shape = given.array.shape();
    input->array = given.array.dtype() == dtype ? given.array : converted(input->name, given.array, dtype);
    if (promote(given.array.dtype(), dtype) != dtype && is_float(dtype)) {
        notes_.push_back(fmt::format("input {} was rounded from {} to {}", quoted(input->name),
                                     dtype_name(given.array.dtype()), dtype_name(dtype)));
    }
}

void InputSet::infer() {
    std::vector<const Integers*> known;
    for (Input& input : inputs_) {
        if (const auto given = options_.shapes.find(input.name); given != options_.shapes.end()) {
            require_shape(input.name, input.array ? input.array->type() : input.value->type, given->second);
            input.shape = given->second;
        }
        known.push_back(input.shape ? &*input.shape : nullptr);
    }
    Inference& inference = inference_.emplace(model_, known);
    for (const auto& [name, shape] : options_.shapes) {
        if (std::ranges::count(inputs_, name, &Input::name) > 0) {
            continue;
        }
        if (!inference.symbols.contains(name) || shape.size() != 1) {
            throw InputError("--shape: the graph has no input " + quoted(name) + suggestion(name, names()));
        }
        inference.sizes.set(inference.symbols[name], shape[0]);
    }
    inference.sizes.solve();
    // An input that is only ever cut into fixed pieces is as long as they reach.
    const Users users(model_.top());
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
        const ValueId id = model_.top().inputs[at];
        if (const int uses = inference.needs[at].sliced_uses;
            uses > 0 && uses == std::ssize(users.of(id)) && !inference.top[id].shape.empty()) {
            inference.sizes.set(inference.top[id].shape[0], inference.sizes.least(inference.top[id].shape[0]));
        }
    }
    inference.sizes.solve();
}

Suggestion InputSet::missing_shapes() const {
    std::vector<OpenInput> open;
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
        if (needs_generating(inputs_[at])) {
            open.push_back({{inputs_[at].name, inputs_[at].value->type}, &inference_->top[model_.top().inputs[at]]});
        }
    }
    return open.empty() ? Suggestion() : suggest_shapes(inference_->sizes, open);
}

bool InputSet::guess_sizes(std::int64_t size) {
    if (!guessed_.empty()) {
        guessed_.clear();
        infer();
    }
    for (std::size_t at = 0; model_.family == Family::Onnx && at < inputs_.size(); ++at) {
        const Type& type = inputs_[at].value->type;
        const bool is_open = needs_generating(inputs_[at]) && !inputs_[at].shape;
        for (int axis = 0; is_open && axis < type.rank(); ++axis) {
            const SizeId open = inference_->top[model_.top().inputs[at]].shape[axis];
            if (Sizes& sizes = inference_->sizes; !sizes.value(open)) {
                const std::string& symbol = (*type.shape)[axis].symbol;
                const bool batch = contains(symbol, "batch") && !contains(symbol, "len");
                const bool past = symbol.starts_with("past") && !contains(symbol, "+");
                const std::int64_t guess = past ? 0 : batch || axis == 0 ? 1 : size;
                sizes.set(open, guess);
                sizes.solve();
                const std::string unnamed = fmt::format("axis {} of {}", axis, quoted(inputs_[at].name));
                guessed_.push_back(fmt::format("{}={}", symbol.empty() ? unnamed : printable(symbol), guess));
            }
        }
    }
    return !guessed_.empty();
}

Integers InputSet::shape_to_generate(std::size_t position) const {
    Integers shape;
    for (const SizeId size : inference_->top[model_.top().inputs[position]].shape) {
        shape.push_back(inference_->sizes.value(size).value_or(0));
    }
    return shape;
}

std::int64_t InputSet::estimate_bytes(const Program& program, Slot slot) const {
    const SlotInfo& info = program[slot];
    if (info.site == kNone || program.sites[info.site].node->outputs.empty()) {
        return 0;  // the caller keeps the inputs, so using one frees nothing
    }
    const Site& site = program.sites[info.site];
    const auto position = static_cast<std::size_t>(std::ranges::find(site.outputs, slot) - site.outputs.begin());
    const ValueId id = site.node->outputs[position < site.outputs.size() ? position : 0];
    auto bytes = static_cast<double>(dtype_size(info.dtype));
    const std::vector<Dim> declared =
        id != kNone ? site.graph->values[id].type.shape.value_or(std::vector<Dim>(2)) : std::vector<Dim>();
    for (std::size_t axis = 0; axis < declared.size(); ++axis) {
        const bool inferred = site.parent == kNone && inference_ && axis < inference_->top[id].shape.size();
        const auto size = inferred ? inference_->sizes.value(inference_->top[id].shape[axis]) : std::nullopt;
        bytes *= static_cast<double>(size.value_or(declared[axis].known() ? declared[axis].size : kExampleSize));
    }
    return static_cast<std::int64_t>(std::fmin(bytes, 1e12));
}

void InputSet::generate(const Program& program, std::int64_t limit, std::optional<std::int64_t> integers) {
    if (const Suggestion missing = missing_shapes(); !missing.requests.empty()) {
        ask_for_shapes(missing);
    }
    program_ = &program;
    generated_.clear();
    const auto make = [&](Slot slot, const std::string& name, Recipe recipe) {
        recipe.dtype = program[slot].dtype;
        recipe.seed = Hash().add(options_.seed).add(name).add(slot.id).value();
        const std::int64_t bytes = bytes_to_generate(name, recipe);
        limit -= bytes;
        if (limit < 0) {
            fail("generating {} needs {}, which is past the limit; --max-memory raises it", quoted(name),
                 format_bytes(bytes));
        }
        options_.progress.report("generating inputs");
        arrays_[slot] = generate_array(recipe, options_.progress);
        generated_integers_ = generated_integers_ || !is_float(recipe.dtype);
        generated_.push_back(shorten(printable(name), 40) + " " + to_string(arrays_[slot].type()));
    };
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
        const Input& input = inputs_[at];
        if (input.array && (is_array(input.array->type()) || is_supported(program[program.top.inputs[at]].dtype))) {
            arrays_[program.top.inputs[at]] = *input.array;
        } else if (needs_generating(input)) {
            const InputNeeds& needs = inference_->needs[at];
            Recipe recipe{.shape = shape_to_generate(at),
                          .weights = input.value->kind == ValueKind::Shared,
                          .positive_definite = needs.positive_definite};
            recipe.choices = std::int64_t{1} << std::min(dtype_bits(input.value->type.dtype) - 1, 40);
            for (const SizeId axis : needs.indexed_axes) {
                recipe.choices = std::clamp<std::int64_t>(inference_->sizes.value(axis).value_or(1), 1, recipe.choices);
            }
            if (integers || needs.indexed_axes.empty()) {  // a count, a divisor, a label or a mask
                recipe.least = integers.value_or(recipe.shape.empty() ? 1 : 0);
                recipe.choices = integers || recipe.shape.empty() ? 1 : 2;
            }
            make(program.top.inputs[at], input.name, recipe);
        }
    }
    for (Slot slot{1}; slot.id < program.slots.size(); ++slot.id) {
        const SlotInfo& info = program[slot];
        if (info.leaf != nullptr && info.leaf->type.kind == TypeKind::Random && !has(slot)) {
            arrays_[slot] = Array::of_integers(kRandomStateType, {2}, std::array<std::int64_t, 2>{slot.id, 0});
        } else if (info.leaf != nullptr && info.is_constant() && info.constant == nullptr && info.leaf->data &&
                   is_supported(info.dtype)) {
            make(slot, info.leaf->name.empty() ? "a constant" : info.leaf->name,
                 {.shape = info.leaf->data->shape(),
                  .least = integers.value_or(0),
                  .choices = integers ? 1 : 2,
                  .weights = true});
        }
    }
}

const Array& InputSet::array(Slot slot) const {
    if (const Array* constant = (*program_)[slot].constant) {
        return *constant;
    }
    if (!has(slot)) {
        fail("the file does not hold the value of a constant");
    }
    return arrays_.at(slot);
}

std::vector<std::string> InputSet::notes() const {
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::string> notes = notes_;
    if (!guessed_.empty()) {
        notes.push_back("sizes that the file leaves open were guessed, and --shape sets them: " +
                        shorten(join(guessed_, ", "), 300));
    }
    if (!generated_.empty()) {
        const std::size_t named = std::min(generated_.size(), kMostNamed);
        notes.push_back(
            fmt::format("generated from seed {}: {}{}", options_.seed, join(std::span(generated_).first(named), ", "),
                        named < generated_.size() ? fmt::format(", and {} more", generated_.size() - named) : ""));
    }
    return notes;
}

}  // namespace opscope::exec
