#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/attribute.h"
#include "graph/trace.h"
#include "graph/type.h"

// A graph as its file describes it. Readers build a Model, and nothing changes it afterwards:
// times, findings and positions live in side tables, keyed by NodePath.
namespace opscope {

using ValueId = std::uint32_t;    ///< index into Graph::values
using NodeIndex = std::uint32_t;  ///< index into Graph::nodes
using GraphId = std::uint32_t;    ///< index into Model::graphs
using TraceId = std::uint32_t;    ///< index into Model::traces

/// No index. Among a node's inputs or outputs, an optional one that was left out.
inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

enum class ValueKind : std::uint8_t {
    Input,
    Shared,  ///< an input that keeps its value between calls
    Constant,
    Result,
};

struct Value {
    ValueKind kind = ValueKind::Result;
    std::string name;  ///< may be empty, and need not be unique
    Type type;
    /// Of a constant or a shared variable, or the default of an input.
    std::shared_ptr<const Array> data;
    /// Of a constant that is no array: a slice is [start, stop, step].
    Attribute literal;
    NodeIndex producer = kNone;
    std::uint32_t output_index = 0;
    TraceId trace = kNone;  ///< for a Result, see its node
    /// The element type that the file declares, where the op that makes the value gives another. Unknown otherwise.
    DType claimed_dtype = DType::Unknown;
    /// A constant that ONNX also lists among the inputs. A caller may replace it, so a runtime does not fold it.
    bool is_overridable = false;
};

enum class BodyKind : std::uint8_t {
    Call,    ///< runs once: OpFromGraph and its subclasses, an ONNX function
    Loop,    ///< runs once a step: Scan, Loop
    Branch,  ///< one of the node's bodies runs: If
    Scalar,  ///< the scalar program of a Composite or a ScalarLoop, alone or inside an Elemwise or a reduction
    Core,    ///< the one node that a Blockwise maps over its leading axes
};

/// One use of an inner graph.
struct Body {
    BodyKind kind = BodyKind::Call;
    GraphId graph = kNone;
    std::string name;  ///< the ONNX attribute that holds it, such as "then_branch"
    /// The inner graph's last `captures` inputs are outer values that an ONNX body reads by name.
    /// The node's inputs end with the captures of each body in turn.
    std::uint32_t captures = 0;

    /// Whether people think of it as a graph of its own, and not as the formula of its node.
    bool is_cluster() const { return kind != BodyKind::Scalar && kind != BodyKind::Core; }
};

/// An output that shares the memory of an input.
struct Alias {
    std::uint32_t output = 0;
    std::uint32_t input = 0;

    auto operator<=>(const Alias&) const = default;
};

/// One scope's part of the work of a node that serves several.
struct ScopeShare {
    std::string scope;
    double share = 0;

    bool operator==(const ScopeShare&) const = default;
};

struct Recording;

/// One operation. Theano-family attributes are the op's own fields, less those that derive from others, and:
/// - `scalar_op`, `pre_scalar_op`, `core_op` and other ops held by an op: the class name;
///   a `scalar_op`'s own fields (`is_while`) join the node's. A Cast's target is its output type.
/// - `idx_list`: one text for each axis, with ? where the next input goes: "?", "?:?", "::?", ":".
/// - a dict: a list of [key, value]; a dtype or a type: its name.
struct Node {
    std::string op;      ///< the Python class, the ONNX op_type, or the ATen overload
    std::string domain;  ///< ONNX; empty for the default domain
    std::string name;
    std::string scope;  ///< the name scope, such as "encoder/layer.3"
    int opset = 0;      ///< ONNX: the version of `domain` that applies to this node
    Attributes attributes;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    std::vector<Body> bodies;
    std::vector<Alias> views;
    std::vector<Alias> destroys;
    TraceId trace = kNone;
    /// Empty unless several scopes share the node. The largest comes first and is `scope`; the shares sum to 1.
    std::vector<ScopeShare> shares;
    /// What the framework computed here at one point, for an op that opscope cannot run.
    std::shared_ptr<const Recording> recording;

    /// The inputs without the captures of its bodies.
    std::span<const ValueId> explicit_inputs() const;
    /// The first body of that kind, or null.
    const Body* body(BodyKind kind) const;
};

/// After each call, `shared` takes the value of the output at position `output`.
struct Update {
    ValueId shared = kNone;
    std::uint32_t output = 0;
};

struct Graph {
    std::string name;
    std::vector<Value> values;
    std::vector<Node> nodes;       ///< a node comes after the producers of its inputs
    std::vector<ValueId> inputs;   ///< Input and Shared values, in call order
    std::vector<ValueId> outputs;  ///< of any kind, repeats allowed; updates come last
    std::vector<Update> updates;

    ValueId add_input(std::string input_name, Type type);
    ValueId add_shared(std::string shared_name, Array data);
    ValueId add_constant(Array data, std::string constant_name = {});
    /// Adds a value that no node makes, and lists it among the inputs unless it is a constant.
    ValueId add_leaf(Value value);
    /// Appends the node with one new value for each of `output_types`.
    Node& add_node(Node node, std::vector<Type> output_types);
    /// Gives the last node one more output.
    ValueId add_result(Type type, std::string result_name = {});

    /// Null for a value that no node makes, and for kNone.
    const Node* producer(ValueId value) const;
};

enum class Family : std::uint8_t {
    Theano,  ///< Theano, Aesara, PyTensor
    Onnx,
    Torch,  ///< torch.export
};

struct Profile;
struct StatisticalModel;

struct Model {
    Family family = Family::Theano;
    std::string file;      ///< as the user named it
    std::string format;    ///< "pickle", "yaml", "onnx", "pt2", "debugprint", "dot"
    std::string producer;  ///< "theano", "pytensor", "pytorch 2.1"
    /// What the file says of the model, such as its licence or its labels, as names and texts. It is only shown.
    std::vector<std::pair<std::string, std::string>> metadata;
    /// graphs[0] is the top level. An inner graph is defined once, however many nodes use it.
    std::vector<Graph> graphs;
    std::vector<Trace> traces;
    /// The profile that the file itself carries.
    std::shared_ptr<const Profile> recorded_profile;
    /// The variables that the graph is the log-density of; null unless it is the dump of a PyMC model.
    std::shared_ptr<const StatisticalModel> statistical;
    /// Why no executor could run this, as for a text dump; empty otherwise.
    std::string cannot_run;
    /// What the user should know about how the file was read.
    std::vector<std::string> notes;

    const Graph& top() const { return graphs.front(); }
    const Graph& graph_of(const Body& body) const { return graphs[body.graph]; }
    /// The user's own line in a trace, or null; takes kNone.
    const Frame* source(TraceId trace) const;
};

/// Identifies the structure: ops, connections and element types. `convert` keeps it.
std::string fingerprint(const Model& model);

}  // namespace opscope
