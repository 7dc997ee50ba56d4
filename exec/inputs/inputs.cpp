#include "exec/inputs/inputs.h"

#include <cmath>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "exec/core/tensor.h"
#include "exec/inputs/roles.h"
#include "exec/inputs/sparse_inputs.h"
#include "exec/inputs/steering.h"
#include "exec/ops/random.h"

namespace opscope::exec {
namespace {

bool is_array(const Type& type) {
    return (type.kind == TypeKind::Tensor || type.kind == TypeKind::Scalar) && is_supported(type.dtype);
}

/// "64,3", as --shape takes it.
std::string sizes_text(const Integers& shape) {
    return join(shape, ",", [](std::int64_t size) { return std::to_string(size); });
}

std::string shape_flag(const std::string& name, const Integers& shape) {
    const std::string word = name + "=" + sizes_text(shape);
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_-.,=:/").find(letter) != std::string_view::npos;
    };
    const bool needs_quotes = !std::ranges::all_of(word, is_plain);
    return "--shape " + (needs_quotes ? "'" + replace_all(printable(word), "'", "'\\''") + "'" : word);
}

bool names_an_axis(const Graph& graph, const std::string& name) {
    return std::ranges::any_of(graph.values, [&](const Value& value) {
        return value.type.shape && std::ranges::count(*value.type.shape, name, &Dim::symbol) > 0;
    });
}

/// Seeds go by name, so that two versions of a model get the same data. Values with one name are counted.
class Seeds {
public:
    std::uint64_t next(const std::string& name) { return Hash().add(name).add(uses_[name]++).value(); }
    /// An array with no name is known by its digest, which an edit elsewhere does not move.
    std::uint64_t next(const std::string& name, const Value& leaf) {
        const bool has_only_digest = leaf.name.empty() && leaf.data && !leaf.data->recorded_digest().empty();
        return has_only_digest ? Hash().add(leaf.data->recorded_digest()).value() : next(name);
    }

private:
    std::map<std::string, std::uint64_t> uses_;
};

/// A generator seldom has a name, but what it draws often has. Gives one for each slot that a node reads first.
std::map<Slot, std::string> names_of_draws(const Program& program) {
    std::map<Slot, std::string> names;
    for (const Site& site : program.sites) {
        if (site.definition->kind == OpKind::Random && !site.inputs.empty() && site.node->outputs.size() == 2) {
            const ValueId drawn = site.node->outputs[1];
            names.emplace(site.inputs[0], site.node->op + " " + (drawn != kNone ? site.graph->values[drawn].name : ""));
        }
    }
    return names;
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
        const std::vector<double> reals = Attribute(array).as_reals();
        if (is_float(dtype)) {
            return Array::of_reals(dtype, array.shape(), reals);
        }
        Array whole = Array::of_integers(dtype, array.shape(), array.integers());
        if (Attribute(whole).as_reals() == reals) {
            return whole;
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
        const bool is_named = !value.name.empty() && taken.insert(value.name).second;
        GraphInput input{is_named ? value.name : "i" + std::to_string(inputs_.size()), &value};
        if (value.data && !(options.shapes.contains(input.name) && value.kind == ValueKind::Input)) {
            input.shape = value.data->shape();
            input.array = value.data->has_data() ? std::optional(*value.data) : std::nullopt;
        }
        input.is_generated = !input.array && is_array(value.type);
        if (sparse_format_of(value)) {
            const std::optional<SparseMatrix> matrix = stored_matrix(value);
            input.shape = matrix ? std::optional(Integers{matrix->rows, matrix->columns}) : std::nullopt;
            input.is_generated = !matrix || !is_complete(*matrix);
        }
        const std::int64_t rank = std::max<std::int64_t>(value.type.rank(), input.shape ? std::ssize(*input.shape) : 0);
        if (input.is_generated && rank > kMaxRank) {
            throw RunError(fmt::format("input {} has more than {} axes", quoted(input.name), kMaxRank));
        }
        inputs_.push_back(std::move(input));
    }
    take_arrays();
    named_sizes_ = take_shapes();
    if (options.schedule == Schedule::Memory || std::ranges::any_of(inputs_, &GraphInput::is_generated)) {
        sizes_.emplace(model, inputs_, named_sizes_);
    }
}

std::vector<std::string_view> InputSet::names() const {
    std::vector<std::string_view> names;
    for (const GraphInput& input : inputs_) {
        names.emplace_back(input.name);
    }
    return names;
}

void InputSet::take_arrays() {
    std::vector<std::string> unmatched;
    for (const NamedArray& given : options_.inputs) {
        take_array(given, unmatched);
    }
    const auto is_open = [](const GraphInput& input) {
        return input.is_generated && input.value->kind == ValueKind::Input;
    };
    if (!unmatched.empty() && std::ranges::any_of(inputs_, is_open)) {
        throw InputError("the graph has no input " + quoted(unmatched[0]) + suggestion(unmatched[0], names()) +
                         " (its inputs are " + shorten(printable(join(names(), ", ")), 300) + ")");
    }
    for (const std::string& name : unmatched) {
        notes_.push_back("the graph has no input " + quoted(name));
    }
}

/// By name; else NumPy's arr_N by position; else the only array for the only input.
void InputSet::take_array(const NamedArray& given, std::vector<std::string>& unmatched) {
    const auto is_plain = [](const GraphInput& input) { return input.value->kind == ValueKind::Input; };
    auto input = std::ranges::find(inputs_, given.name, &GraphInput::name);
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
    input->is_generated = false;
    input->array = given.array.dtype() == dtype ? given.array : converted(input->name, given.array, dtype);
    if (promote(given.array.dtype(), dtype) != dtype && is_float(dtype)) {
        notes_.push_back(fmt::format("input {} was rounded from {} to {}", quoted(input->name),
                                     dtype_name(given.array.dtype()), dtype_name(dtype)));
    }
}

std::map<std::string, std::int64_t> InputSet::take_shapes() {
    std::map<std::string, std::int64_t> named_sizes;
    for (const auto& [name, shape] : options_.shapes) {
        if (const auto input = std::ranges::find(inputs_, name, &GraphInput::name); input != inputs_.end()) {
            require_shape(name, input->array ? input->array->type() : input->value->type, shape);
            input->shape = shape;
        } else if (shape.size() == 1 && names_an_axis(model_.top(), name)) {
            named_sizes[name] = shape[0];
        } else {
            throw InputError("--shape: the graph has no input " + quoted(name) + suggestion(name, names()));
        }
    }
    return named_sizes;
}

std::vector<dialects::Fact> InputSet::given_facts() const {
    std::vector<dialects::Fact> facts;
    for (const GraphInput& input : inputs_) {
        if (input.array && input.value->kind == ValueKind::Input) {
            facts.push_back(dialects::fact_of(std::make_shared<const Array>(*input.array)));
        } else if (input.shape) {
            facts.push_back({.shape = dialects::extents_of(*input.shape)});
        } else {
            facts.emplace_back();
        }
    }
    return facts;
}

std::vector<ShapeRequest> InputSet::open_shapes() const {
    std::vector<ShapeRequest> requests = sizes_ ? sizes_->guessed() : std::vector<ShapeRequest>();
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
        if (inputs_[at].is_generated && !sizes_->input_shape(at)) {
            requests.push_back({inputs_[at].name, inputs_[at].value->type});
        }
    }
    return requests;
}

void InputSet::guess_sizes(std::int64_t usual) {
    if (sizes_) {
        sizes_->guess(usual);
    }
}

std::optional<std::string> InputSet::request_for_shapes() const {
    if (!sizes_ || sizes_->fits()) {
        return std::nullopt;
    }
    const auto flag = [](const ShapeRequest& request) { return shape_flag(request.name, request.example); };
    return "No guess was found that fits the whole graph. Give arrays with --inputs, or correct the sizes in this "
           "one:\n  " +
           shorten(join(sizes_->guessed(), " ", flag), 2000);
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
        const auto solved = site.parent == kNone && sizes_ ? sizes_->size(id, axis) : std::nullopt;
        const std::int64_t otherwise = declared[axis].known() ? declared[axis].size : kUsualSize;
        bytes *= static_cast<double>(std::max<std::int64_t>(solved.value_or(otherwise), 0));
    }
    return static_cast<std::int64_t>(std::fmin(bytes, 1e12));
}

Recipe InputSet::recipe_for(std::size_t input, std::optional<std::int64_t> integers) const {
    const GraphInput& wanted = inputs_[input];
    const std::optional<Integers> shape = sizes_->input_shape(input);
    if (!shape) {
        throw InputError(fmt::format(
            "the file does not say how many axes input {} has. Give an array with --inputs, or a shape, such as {}",
            quoted(wanted.name), shape_flag(wanted.name, {1, kUsualSize})));
    }
    Recipe recipe{.shape = *shape,
                  .weights = wanted.value->kind == ValueKind::Shared,
                  .positive_definite = sizes_->needs_positive_definite(input)};
    const std::optional<std::int64_t> required = sizes_->required_value(input);
    const std::optional<std::int64_t> index_count = sizes_->index_count(input);
    const std::optional<std::int64_t> usual = usual_value(inputs_, input, *sizes_);
    if (usual && (is_float(wanted.value->type.dtype) || !(required || integers))) {
        recipe.only_value = usual;
    } else if (required || integers) {
        recipe.least = required ? *required : *integers;
        recipe.choices = 1;
    } else if (index_count) {
        const std::int64_t most = std::int64_t{1} << std::min(dtype_bits(wanted.value->type.dtype) - 1, 40);
        recipe.choices = std::clamp<std::int64_t>(*index_count, 1, most);
    } else if (shape->empty() || contains(to_lower(wanted.name), "mask")) {
        // A scalar is a count or a divisor. A random mask would leave a causal model's first rows with nothing to see.
        recipe.least = 1;
        recipe.choices = 1;
    }
    return recipe;
}

void InputSet::supply_sparse(const SlotInfo& whole, std::size_t input, std::int64_t& limit) {
    constexpr std::int64_t kUsualEntriesInALine = 8;
    constexpr std::int64_t kBytesToMakeAnEntry = 32;
    const Value& leaf = *whole.leaf;
    const SparseFormat format = whole.sparse_format.value_or(SparseFormat::ByRows);
    const std::string name = input != kNone ? inputs_[input].name : leaf.name;
    const std::string shown =
        name.empty() ? "a sparse constant" : (input != kNone ? "sparse input " : "sparse constant ") + quoted(name);
    std::optional<SparseMatrix> matrix = stored_matrix(leaf);
    if (!is_supported(leaf.type.dtype) || leaf.type.rank() != 2 || (input == kNone && !matrix)) {
        return;
    }
    const auto take_room = [&](const Integers& shape, std::int64_t entries) {
        if (std::max({shape[0], shape[1], entries}) >= INT32_MAX) {
            fail("{} is too large", shown);
        }
        limit -= (shape[0] + shape[1] + entries) * kBytesToMakeAnEntry;
        if (limit < 0) {
            fail("making {} is past the limit; --max-memory raises it", shown);
        }
    };
    if (const std::optional<Array> given = input != kNone ? inputs_[input].array : std::nullopt;
        given && given->shape().size() == 2 && given->is_numeric()) {
        take_room(given->shape(), 0);
        matrix = compressed(*given, format);
    } else if (!matrix || !is_complete(*matrix)) {
        const Recipe recipe{leaf.type.dtype,
                            matrix ? Integers{matrix->rows, matrix->columns} : recipe_for(input, {}).shape,
                            Hash().add(options_.seed).add(name).value()};
        const std::int64_t lines =
            std::min<std::int64_t>(recipe.shape.at(format == SparseFormat::ByRows ? 0 : 1), INT32_MAX);
        const std::int64_t entries = matrix ? matrix->values.size() : lines * kUsualEntriesInALine;
        take_room(recipe.shape, entries);
        matrix = generate_matrix(recipe, format, entries, options_.progress);
        const std::string type = to_string(tensor_type(recipe.dtype, recipe.shape));
        generated_.push_back(shorten(printable(name.empty() ? "a constant" : name), 40) + " sparse " + type);
    }
    const SparseMatrix checked = checked_matrix(shown, *matrix, format, leaf.type.dtype);
    arrays_[whole.parts[0]] = checked.values;
    arrays_[whole.parts[1]] = checked.indices;
    arrays_[whole.parts[2]] = checked.pointers;
    arrays_[whole.parts[3]] = Array::of_integers(DType::Int64, {2}, std::array{checked.rows, checked.columns});
}

void InputSet::generate(const Program& program, std::int64_t limit, std::optional<std::int64_t> integers) {
    program_ = &program;
    generated_.clear();
    Seeds seeds;
    const auto make = [&](Slot slot, const std::string& name, Recipe recipe) {
        recipe.dtype = program[slot].dtype;
        recipe.seed = Hash().add(options_.seed).add(seeds.next(name, *program[slot].leaf)).value();
        const std::int64_t bytes = bytes_to_generate(name, recipe);
        limit -= bytes;
        if (limit < 0) {
            fail("generating {} needs {}, which is past the limit; --max-memory raises it", quoted(name),
                 format_bytes(bytes));
        }
        options_.progress.report("generating inputs");
        arrays_[slot] = generate_array(recipe, options_.progress);
        generated_integers_ = generated_integers_ || !is_float(recipe.dtype);
        generated_names_[slot] = shorten(printable(name), 40);
        const std::string value = recipe.only_value ? fmt::format(" = {}", *recipe.only_value) : "";
        generated_.push_back(generated_names_[slot] + " " + to_string(arrays_[slot].type()) + value);
    };
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
        const GraphInput& input = inputs_[at];
        const Slot slot = program.top.inputs[at];
        if (program[slot].sparse_format) {
            supply_sparse(program[slot], at, limit);
        } else if (input.array && (is_array(input.array->type()) || is_supported(program[slot].dtype))) {
            arrays_[slot] = *input.array;
        } else if (input.is_generated) {
            make(slot, input.name, recipe_for(at, integers));
        }
    }
    std::map<Slot, std::string> draws = names_of_draws(program);
    for (Slot slot{1}; slot.id < program.slots.size(); ++slot.id) {
        const SlotInfo& info = program[slot];
        if (info.sparse_format && info.leaf != nullptr) {
            if (info.leaf->kind == ValueKind::Constant) {
                supply_sparse(info, kNone, limit);
            }
        } else if (info.leaf != nullptr && info.leaf->type.kind == TypeKind::Random && !has(slot)) {
            const auto key = static_cast<std::int64_t>(seeds.next(info.leaf->name + " " + draws[slot]) >> 1U);
            arrays_[slot] = Array::of_integers(kRandomStateType, {2}, std::array<std::int64_t, 2>{key, 0});
        } else if (info.leaf != nullptr && info.is_constant() && info.constant == nullptr && info.leaf->data &&
                   !info.is_part_of_leaf && is_supported(info.dtype)) {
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

std::string InputSet::steering_note() const {
    Slots generated;
    for (const auto& [slot, name] : generated_names_) {
        generated.push_back(slot);
    }
    const Steering steering =
        generated.empty() ? Steering() : find_steering(*program_, generated, sizes_ ? &*sizes_ : nullptr);
    if (steering.sources.empty()) {
        return {};
    }
    const std::string names = join(steering.sources, ", ", [&](Slot slot) { return generated_names_.at(slot); });
    return fmt::format(
        "the amount of work depends on the values generated for {}, first at node {} ({}), so these times may not be "
        "typical. Give real arrays with --inputs",
        shorten(names, 120), path_text(program_->path(steering.first)),
        shorten(printable(program_->sites[steering.first].node->op), 60));
}

std::vector<std::string> InputSet::notes() const {
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::string> notes = notes_;
    if (const std::string guessed = guessed_sizes(); !guessed.empty()) {
        const ShapeRequest& first = sizes_->guessed().front();
        notes.push_back(fmt::format("sizes that the file leaves open were guessed: {}. Set them as in {}", guessed,
                                    shape_flag(first.name, first.example)));
    }
    if (!generated_.empty()) {
        const std::size_t named = std::min(generated_.size(), kMostNamed);
        notes.push_back(
            fmt::format("generated from seed {}: {}{}", options_.seed, join(std::span(generated_).first(named), ", "),
                        named < generated_.size() ? fmt::format(", and {} more", generated_.size() - named) : ""));
    }
    if (std::string note = steering_note(); !note.empty()) {
        notes.push_back(std::move(note));
    }
    return notes;
}

}  // namespace opscope::exec
