#include "formats/theano/read_pickle.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/near_miss.h"
#include "formats/pickle/numpy.h"
#include "formats/theano/graph_reader.h"
#include "formats/theano/pickle_archive.h"
#include "formats/theano/recorded_profile.h"

namespace opscope {
namespace {

using pickle::Kind;
using pickle::Object;

struct Root {
    Object object;
    std::string_view key;       ///< of the dict entry that holds it
    bool in_an_object = false;  ///< an attribute of some class, and not an item of plain containers
};

struct Contents {
    std::vector<Root> roots;
    bool has_arrays = false;
    bool has_torch = false;
};

/// Searches containers and the user's own objects, in the order in which they were written.
Contents find_roots(const pickle::Pickle& pickle, Expansion& expansion) {
    Contents contents;
    std::vector<bool> seen(pickle.arena.size());
    std::vector<Root> stack{{Object(pickle)}};
    while (!stack.empty()) {
        const Root root = stack.back();
        expansion.add(sizeof root);
        const Object object = root.object;
        stack.pop_back();
        if (theano::is_variable(object) && !root.in_an_object) {
            contents.roots.push_back(root);  // an output may be listed twice
            continue;
        }
        if (object.kind() < Kind::Tuple || seen[object.ref()]) {
            continue;
        }
        seen[object.ref()] = true;
        if (theano::is_function(object) || theano::is_function_graph(object) || theano::is_variable(object)) {
            contents.roots.push_back(root);
            continue;
        }
        contents.has_arrays |= object.callable().module().starts_with("numpy");
        contents.has_arrays |= pickle.arena.attached_array(object.ref()) != nullptr;
        contents.has_torch |= object.callable().module().starts_with("torch");
        const std::size_t first = stack.size();
        for (const Object& item : object.elements()) {
            stack.push_back({item, "", root.in_an_object});
        }
        for (const auto& [key, value] : object.entries()) {
            stack.push_back({value, key.text(), root.in_an_object});
        }
        if (object.kind() == Kind::Instance && object.name().empty()) {
            stack.push_back({object.arguments(), "", true});
            stack.push_back({object.state(), "", true});
        }
        std::reverse(stack.begin() + static_cast<std::ptrdiff_t>(first), stack.end());
    }
    return contents;
}

[[noreturn]] void refuse(const pickle::Pickle& pickle, const Contents& contents) {
    const Object root(pickle);
    // torch.save's old format begins with a pickle of a ten-byte magic number.
    if (contents.has_torch || pickle.arena.source().substr(2).starts_with("\x8a\x0al\xfc\x9c")) {
        throw NoGraphError("this is a PyTorch checkpoint, which holds no graph; " + std::string(kExportFromTorch));
    }
    if (contents.has_arrays || !contents.roots.empty()) {
        throw NoGraphError(
            "this pickle holds only weights or other arrays, and no graph; pickle the compiled function "
            "or its output variables");
    }
    throw NoGraphError("this pickle holds no Theano, Aesara or PyTensor graph" +
                       (root.class_name().empty() ? "" : ", but an object made by " + quoted(root.class_name())));
}

/// An object that keeps compiled functions usually keeps the variables that they were made from too.
void drop_redundant(std::vector<Root>& roots) {
    const auto whole = [](const Root& root) { return !theano::is_variable(root.object); };
    const bool has_whole = std::ranges::any_of(roots, whole);
    std::erase_if(roots, [&](const Root& root) {
        const bool is_leaf = !theano::owner_of(root.object);
        return !whole(root) && (has_whole ? root.in_an_object || is_leaf : root.in_an_object && is_leaf);
    });
}

class TopLevel {
public:
    TopLevel(Model& model, const Limits& limits, Expansion& expansion)
        : expansion_(expansion), reader_(model, limits, expansion), walk_(reader_, 0) {}

    void add(const Root& root) {
        if (theano::is_function(root.object)) {
            add_function(root.object);
        } else if (theano::is_function_graph(root.object)) {
            add_graph(theano::boundary_of(root.object));
        } else {
            add_graph({{}, {root.object}});
            name_output(walk_.graph.outputs.size() - 1, root.key);
        }
    }

    void finish(Model& model) {
        Graph& graph = walk_.graph;
        for (const auto& [shared, result] : updates_) {
            graph.updates.push_back({shared, static_cast<std::uint32_t>(graph.outputs.size())});
            graph.outputs.push_back(result);
        }
        model.graphs[0] = std::move(graph);
        if (!profile_.nodes.empty()) {
            model.recorded_profile = std::make_shared<const Profile>(std::move(profile_));
        }
    }

private:
    void add_graph(const theano::Boundary& boundary) {
        expansion_.add(sizeof(Object) * boundary.outputs.size());
        for (const Object& input : boundary.inputs) {
            walk_.add_input(input);
        }
        for (const Object& output : boundary.outputs) {
            walk_.graph.outputs.push_back(walk_.add(output));
        }
    }

    void name_output(std::size_t position, std::string_view name) {
        Value& value = walk_.graph.values[walk_.graph.outputs[position]];
        if (value.kind == ValueKind::Result && value.name.empty()) {
            value.name = name;
            expansion_.add(name.size());
        }
    }

    void add_function(const Object& function) {
        Graph& graph = walk_.graph;
        const Object maker = theano::maker_of(function);
        if (!theano::is_function_graph(maker["fgraph"])) {
            throw InputError("the function was pickled without its graph; pickle its output variables instead");
        }
        const std::size_t first_input = graph.inputs.size();
        const std::size_t first_output = graph.outputs.size();
        const theano::Boundary boundary = theano::boundary_of(maker["fgraph"]);
        add_graph(boundary);

        std::vector<ValueId> updated;
        for (std::size_t position = 0; position < boundary.inputs.size(); ++position) {
            const Object declared = maker["inputs"].at(position);
            Value& input = graph.values[graph.inputs[first_input + position]];
            input.name = declared["name"].otherwise(boundary.inputs[position]["name"]).text();
            if (auto stored = declared["value"] ? to_array(function.arguments().at(2).at(position)) : std::nullopt) {
                input.data = std::make_shared<const Array>(std::move(*stored));
            }
            expansion_.add(input.name.size() + (input.data ? input.data->bytes().view.size() : 0));
            if (declared["update"] && updated.size() < boundary.outputs.size()) {
                input.kind = ValueKind::Shared;
                updated.push_back(graph.inputs[first_input + position]);
            }
        }
        const std::size_t end = graph.outputs.size() - updated.size();
        for (std::size_t update = 0; update < updated.size(); ++update) {
            updates_.emplace_back(updated[update], graph.outputs[end + update]);
        }
        graph.outputs.resize(end);
        for (std::size_t position = first_output; position < end; ++position) {
            name_output(position, maker["output_keys"].at(position - first_output).text());
        }
        theano::add_recorded_profile(maker["profile"], graph, walk_.nodes, profile_);
    }

    Expansion& expansion_;
    theano::GraphReader reader_;
    theano::GraphWalk walk_;
    std::vector<std::pair<ValueId, ValueId>> updates_;
    Profile profile_{.origin = ProfileOrigin::Recorded};
};

}  // namespace

Model read_pickle(const Bytes& bytes, const LoadOptions& options, Expansion& expansion) {
    const pickle::Pickle pickle = theano::is_pickle_archive(bytes.view)
                                      ? theano::parse_pickle_archive(bytes, expansion, options.progress)
                                      : pickle::parse(bytes, options.progress);
    const Contents contents = find_roots(pickle, expansion);
    std::vector<Root> roots = contents.roots;
    drop_redundant(roots);
    const auto is_weight = [](const Root& root) { return root.object["container"] || root.object["data"]; };
    if (std::ranges::all_of(roots, is_weight)) {
        refuse(pickle, contents);
    }

    const std::string_view module = roots[0].object.callable().module();
    Model model{.format = "pickle", .producer = std::string(module.substr(0, module.find('.')))};
    model.graphs.emplace_back();
    TopLevel top(model, options.limits, expansion);
    for (const Root& root : roots) {
        top.add(root);
    }
    top.finish(model);
    if (const std::string_view rest = trim(pickle.arena.source().substr(pickle.end)); !rest.empty()) {
        model.notes.push_back(plural(std::ssize(rest), "byte") + " after the first pickle were not read");
    }
    return model;
}

}  // namespace opscope
