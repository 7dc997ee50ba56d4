#include "formats/load.h"

#include "base/error.h"
#include "base/input_file.h"
#include "base/text.h"
#include "dialects/validate.h"
#include "formats/decode_text.h"
#include "formats/dumps/d3viz_dot.h"
#include "formats/dumps/debugprint.h"
#include "formats/near_miss.h"
#include "formats/onnx/read_onnx.h"
#include "formats/pickle/pickle.h"
#include "formats/theano/pickle_archive.h"
#include "formats/theano/read_pickle.h"
#include "formats/torch/read_torch.h"
#include "formats/yaml/yaml_graph.h"
#include "graph/profile.h"

namespace opscope {
namespace {

/// Whether a line starts with one of the format's own keys, quoted as in JSON or not.
bool looks_like_yaml(std::string_view text, const std::vector<std::string>& keys) {
    for (std::string_view line : split(text.substr(0, 1 << 16), '\n')) {
        line.remove_prefix(std::min(line.find_first_not_of(" \t{\"'"), line.size()));
        for (const std::string& key : keys) {
            if ((line.starts_with(key + ":") || line.starts_with(key + "\":") || line.starts_with(key + " :")) &&
                !line.starts_with("opscope: note") && !line.starts_with("opscope: error")) {
                return true;
            }
        }
    }
    return false;
}

Model read_any(Bytes packed, const std::string& name, const LoadOptions& options) {
    Expansion expansion(options.limits);
    const Bytes bytes = gunzip(std::move(packed), expansion);
    expansion.allow_for_file(bytes.view.size());
    if (theano::is_pickle_archive(bytes.view)) {
        return read_pickle(bytes, options, expansion);
    }
    if (looks_like_pt2(bytes.view)) {
        return read_pt2(bytes, options.limits, expansion);
    }
    if (const std::string other = near_miss(bytes.view); !other.empty()) {
        // torch.save writes a zip archive, which people often name .pkl.
        if (bytes.view.starts_with("PK") && contains(bytes.view.substr(0, 400), "/data.pkl")) {
            throw NoGraphError(other);
        }
        throw InputError(other);
    }
    if (pickle::looks_like_pickle(bytes.view)) {
        return read_pickle(bytes, options, expansion);
    }
    if (looks_like_onnx(bytes.view)) {
        return read_onnx(bytes, name, options, expansion);
    }
    const Bytes text = decode_text(bytes);
    if (looks_like_dot(text.view)) {
        return read_d3viz_dot(text.view, options.limits, expansion);
    }
    if (looks_like_debugprint(text.view) && !looks_like_yaml(text.view, {"opscope"})) {
        return read_debugprint(text.view, options.limits, expansion);
    }
    if (looks_like_yaml(text.view, {"opscope", "nodes", "inputs"})) {
        return read_yaml(text.view, name, options, expansion);
    }
    if (const std::string other = near_miss_in_text(text.view); !other.empty()) {
        throw InputError(other);
    }
    throw InputError(
        "this is not a pickle, an ONNX model, a .pt2 archive, a YAML graph, a debugprint dump or a d3viz DOT file");
}

}  // namespace

Model load(const std::string& path, const LoadOptions& options) {
    const std::string name = path == "-" ? "standard input" : path;
    return load_bytes(options.copy_files ? map_file(path, kNeverMap) : map_file(path), name, options);
}

Model load_bytes(Bytes bytes, const std::string& name, const LoadOptions& options) {
    try {
        options.progress.report("Reading");
        Model model = read_any(std::move(bytes), name, options);
        model.file = name;
        validate(model, options.limits);
        if (model.recorded_profile) {
            Profile profile = *model.recorded_profile;
            profile.graph_fingerprint = fingerprint(model);
            model.recorded_profile = std::make_shared<const Profile>(std::move(profile));
        }
        return model;
    } catch (const NoGraphError& error) {
        throw NoGraphError(printable(name) + ": " + error.what());
    } catch (const InputError& error) {
        throw InputError(printable(name) + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw InputError(printable(name) + ": there is not enough memory to read it");
    }
}

}  // namespace opscope
