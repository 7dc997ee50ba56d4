#include "formats/theano/held_graphs.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"

namespace opscope::theano {
namespace {

using pickle::Kind;
using pickle::Object;

/// The outputs of a Scan that Theano compiled as updates, in the order of the input taps that they overwrite.
std::vector<std::size_t> outputs_made_updates(const Object& scan, std::size_t output_count, Expansion& expansion) {
    const Object preallocated = scan["mitmots_preallocated"];
    std::vector<std::size_t> moved;
    std::size_t output = 0;
    for (std::size_t mit_mot = 0; mit_mot < scan["mit_mot_out_slices"].size(); ++mit_mot) {
        const Object written = scan["mit_mot_out_slices"].at(mit_mot);
        const Object taps = scan["tap_array"].at(mit_mot);
        expansion.add(sizeof(Object) * (1 + written.size() + taps.size()));
        std::multimap<std::optional<std::int64_t>, std::size_t> writers;
        for (const Object& tap : written.elements()) {
            if (preallocated.at(output).integer().value_or(0) != 0) {
                writers.emplace(tap.integer(), output);
            }
            ++output;
        }
        for (const Object& tap : taps.elements()) {
            while (auto writer = writers.extract(tap.integer())) {
                moved.push_back(writer.mapped());
            }
        }
    }
    if (output > output_count) {
        throw InputError("the graph is damaged: a Scan writes more taps than it has outputs");
    }
    return moved;
}

/// Updates stand last in a compiled function, so this puts them back where the Scan expects them.
void restore_output_order(const Object& scan, std::vector<Object>& outputs, Expansion& expansion) {
    const std::vector<std::size_t> moved = outputs_made_updates(scan, outputs.size(), expansion);
    const std::unordered_set<std::size_t> is_moved(moved.begin(), moved.end());
    const std::vector<Object> compiled = outputs;
    std::size_t next = 0;
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        if (!is_moved.contains(output)) {
            outputs[output] = compiled[next++];
        }
    }
    for (const std::size_t output : moved) {
        outputs[output] = compiled[next++];
    }
}

bool is_list_of_outputs(const Object& object) {
    if (!is_variable(object.at(0))) {
        return false;
    }
    const std::vector<Object> items = object.elements();
    return std::ranges::all_of(items, is_variable) && std::ranges::any_of(items, is_graph);
}

/// These refer to whatever graph was last compiled with them.
bool is_compiler_state(const Object& object) {
    const std::string_view type = object.class_name();
    return is_of_framework(object) && (type.ends_with("Mode") || type.ends_with("Linker") || type.ends_with("Stats"));
}

/// Whether the field only repeats the graph in the op's `graph_field`, or is derived from it.
bool repeats_own_graph(std::string_view field) {
    constexpr std::array<std::string_view, 7> kCopies{"fgraph",      "fn",      "_fn",     "local_outputs",
                                                      "new_outputs", "outputs", "grad_ops"};
    return std::ranges::count(kCopies, field) > 0;
}

class Search {
public:
    Search(const Object& op, Expansion& expansion) : op_(op), expansion_(expansion) {}

    std::vector<HeldGraph> run() {
        const Object scalar_op = op_["scalar_op"];
        if (!graph_field(scalar_op).empty()) {
            found_.push_back({BodyKind::Scalar, "", scalar_op});
        }
        if (!graph_field(op_).empty()) {
            found_.push_back(own_graph());
        }
        seen_ = {op_.ref(), scalar_op.ref()};
        add_fields(op_, "");
        add_fields(scalar_op, "scalar_op.");
        std::ranges::reverse(unvisited_);
        while (!unvisited_.empty()) {
            const Place place = std::move(unvisited_.back());
            unvisited_.pop_back();
            const std::ptrdiff_t first_part = std::ssize(unvisited_);
            visit(place);
            std::reverse(unvisited_.begin() + first_part, unvisited_.end());
        }
        return std::move(found_);
    }

private:
    struct Place {
        Object object;
        std::string path;
    };

    HeldGraph own_graph() const {
        if (is_scalar_program(op_)) {
            return {BodyKind::Scalar, "", op_};
        }
        if (is_scan(op_)) {
            return {BodyKind::Loop, "", op_};
        }
        const bool is_plain_call = is_op_from_graph(op_) && found_.empty();
        return {BodyKind::Call, is_plain_call ? "" : std::string(graph_field(op_)), op_};
    }

    void add(const Object& object, std::string_view path, std::string_view step, std::string_view end = "") {
        expansion_.add(sizeof object);
        if (object.kind() >= Kind::Tuple) {
            expansion_.add(sizeof(Place) + path.size() + step.size());
            unvisited_.push_back({object, std::string(path).append(step).append(end)});
        }
    }

    void add_fields(const Object& holder, std::string_view path) {
        const bool has_graph = !graph_field(holder).empty();
        const bool is_root = holder.ref() == op_.ref();
        for (const auto& [field, value] : telling_fields(holder, expansion_)) {
            const bool is_read_apart = field == "scalar_op" || (field == "core_op" && is_blockwise(holder));
            if (!(has_graph && repeats_own_graph(field)) && !(is_root && is_read_apart)) {
                add(value, path, field);
            }
        }
    }

    void visit(const Place& place) {
        const Object& object = place.object;
        if (object.ref() == op_.ref() || is_compiler_state(object) || !object.name().empty()) {
            return;
        }
        expansion_.add(sizeof(Object) * object.size());
        const bool is_whole_graph = is_graph(object) || is_list_of_outputs(object);
        if (is_whole_graph || (object.kind() == Kind::Instance && !graph_field(object).empty())) {
            found_.push_back({named_body_kind(op_.class_name()), place.path, object});
        }
        if (is_whole_graph || is_variable(object) || !seen_.insert(object.ref()).second) {
            return;
        }
        const std::string item_path = place.path + "[";
        for (std::size_t position = 0; position < object.size(); ++position) {
            add(object.at(position), item_path, std::to_string(position), "]");
        }
        std::size_t position = 0;
        for (const auto& [key, value] : object.entries()) {
            add(value, item_path, key.is_text() ? std::string(key.text()) : std::to_string(position), "]");
            ++position;
        }
        if (object.kind() == Kind::Instance && !object.is_mapping()) {
            add_fields(object, place.path + ".");
        }
    }

    Object op_;
    Expansion& expansion_;
    std::vector<HeldGraph> found_;
    std::vector<Place> unvisited_;
    std::unordered_set<pickle::Ref> seen_;
};

}  // namespace

std::vector<HeldGraph> held_graphs(const Object& op, Expansion& expansion) {
    return Search(op, expansion).run();
}

Boundary boundary_of(const HeldGraph& held, Expansion& expansion) {
    const Object& holder = held.holder;
    if (is_function_graph(holder)) {
        return boundary_of(holder);
    }
    if (is_function(holder)) {
        return boundary_of(maker_of(holder)["fgraph"]);
    }
    if (is_variable(holder)) {
        return {{}, {holder}};
    }
    const std::string_view field = graph_field(holder);
    if (field.empty()) {
        return {{}, holder.elements()};
    }
    if (field == "fgraph") {
        return boundary_of(holder[field]);
    }
    if (field == "fn") {
        Boundary boundary = boundary_of(maker_of(holder[field])["fgraph"]);
        restore_output_order(holder, boundary.outputs, expansion);
        return boundary;
    }
    return {holder[replace_all(field, "outputs", "inputs")].elements(), holder[field].elements()};
}

bool is_blockwise(const Object& op) {
    return op["core_op"] && (op["signature"] || op.class_name() == "XBlockwise") && graph_field(op).empty();
}

BodyKind named_body_kind(std::string_view op) {
    return op == "LazyIfElse" ? BodyKind::Branch : BodyKind::Call;
}

void name_objective(Node& node) {
    constexpr std::array<std::string_view, 4> kSolvers{"MinimizeOp", "MinimizeScalarOp", "RootOp", "RootScalarOp"};
    if (std::ranges::count(kSolvers, node.op) > 0 && !node.bodies.empty() && node.bodies[0].name.empty()) {
        node.bodies[0].name = "fgraph";
    }
}

}  // namespace opscope::theano
