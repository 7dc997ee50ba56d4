#include "formats/load_profile.h"

#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "formats/decode_text.h"
#include "formats/onnx/ort_profile.h"
#include "formats/profile_json.h"
#include "graph/scope.h"

namespace opscope {
namespace {

void require_same_graph(const Profile& profile, const Model& model) {
    if (profile.graph_fingerprint != fingerprint(model)) {
        throw InputError("it is a profile of another graph than " + printable(model.file) + " (fingerprint " +
                         quoted(profile.graph_fingerprint) + ", not " + quoted(fingerprint(model)) + ")");
    }
    for (const NodeProfile& node : profile.nodes) {
        if (!find_node(model, node.node)) {
            throw InputError("the graph has no node " + quoted(path_text(node.node)));
        }
    }
}

}  // namespace

Profile load_profile(const std::string& path, const Model& model) {
    const Bytes text = decode_text(read_file(path));
    try {
        if (trim(text.view).starts_with('[')) {
            return read_ort_profile(text.view, model);
        }
        Profile profile = parse_profile_json(text.view);
        require_same_graph(profile, model);
        return profile;
    } catch (const InputError& error) {
        throw InputError(printable(path) + ": " + error.what());
    }
}

}  // namespace opscope
