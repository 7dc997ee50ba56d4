#include "formats/near_miss.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/zip.h"

namespace opscope {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kExport = "export the model to ONNX";

std::string zip_contents(std::string_view bytes) {
    const std::string_view head = bytes.substr(0, 400);
    const std::vector<std::string_view> names = zip_member_names(bytes);
    const auto holds = [&](std::string_view ending) {
        return std::ranges::any_of(names, [&](std::string_view name) { return name.ends_with(ending); });
    };
    if (holds("serialized_exported_program.json")) {
        return "this is a torch.export program in an older layout; export the module again, and save it with the "
               "torch.export.save of a recent PyTorch";
    }
    if (holds("/constants.pkl")) {
        return fmt::format("this is a TorchScript file, which opscope does not read; {}", kExportFromTorch);
    }
    if (contains(head, "/data.pkl") || contains(head, "/.data/") || contains(head, "/data/0")) {
        return fmt::format("this is a PyTorch checkpoint, which holds no graph; {}", kExportFromTorch);
    }
    if (contains(head, ".npy")) {
        return "this is a NumPy archive, which holds only arrays and no graph; it may be meant for `run --inputs`";
    }
    if (names.empty() && (contains(head, "/data/") || contains(head, "/models/"))) {
        return "this looks like a PyTorch archive, but it is cut short or damaged";
    }
    return "this is a zip archive; unpack it, or save the graph with pickle.dump";
}

}  // namespace

std::string near_miss(std::string_view bytes) {
    if (trim(bytes.substr(0, 4096)).empty() && bytes.size() <= 4096) {
        return "the file is empty";
    }
    if (bytes.starts_with("version https://git-lfs")) {
        return "this is a Git LFS pointer, not the file that it stands for; run `git lfs pull`";
    }
    if (bytes.starts_with("PK\x03\x04")) {
        return zip_contents(bytes);
    }
    struct Signature {
        std::size_t offset;
        std::string_view magic;
        std::string_view what;
        std::string_view advice;
    };
    constexpr std::array<Signature, 15> kSignatures{{
        {0, "\x93NUMPY", "a NumPy array", "it may be meant for `run --inputs`"},
        {0, "\x89HDF", "an HDF5 or NetCDF file, such as Keras weights or a PyMC trace", "save the graph itself"},
        {0, "GGUF", "a GGUF file, which holds only weights", kExport},
        {6, "\0\0{\""sv, "a safetensors file, which holds only weights", kExport},
        {4, "TFL3", "a TensorFlow Lite model", kExport},
        {4, "ORTM", "a model in ONNX Runtime's own .ort format", "open the .onnx file that it was made from"},
        {0, "BZh", "compressed with bzip2", "unpack it, or use gzip"},
        {0, "\xfd\x37zXZ", "compressed with xz", "unpack it, or use gzip"},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it, or use gzip"},
        {0, "\x5d\0\0"sv, "compressed with lzma", "unpack it, or use gzip"},
        {0, "\x04\x22\x4d\x18", "compressed with LZ4", "unpack it, or use gzip"},
        {0, "ZF0x", "a compressed file of joblib before 0.10", "load it with joblib, and save it again"},
        {0, "\x89PNG", "a picture", "open the graph that it was made from"},
        {0, "<!DOCTYPE html", "a web page", "if it came from a download, fetch the raw file"},
        {0, "<!doctype html", "a web page", "if it came from a download, fetch the raw file"},
    }};
    for (const Signature& signature : kSignatures) {
        if (bytes.size() > signature.offset && bytes.substr(signature.offset).starts_with(signature.magic)) {
            return "this is " + std::string(signature.what) + "; " + std::string(signature.advice);
        }
    }
    if (bytes.starts_with("\xef\xbf\xbd") || bytes.starts_with("\xc2\x80")) {
        return "this looks like a pickle that was damaged by saving it as text; copy it as binary";
    }
    return "";
}

std::string near_miss_in_text(std::string_view text) {
    const auto onnx_as = [](std::string_view form, std::string_view format) {
        return fmt::format(
            R"(this is an ONNX model {}; in Python, onnx.save(onnx.load(path, format="{}"), "model.onnx") converts it)",
            form, format);
    };
    const std::string_view head = trim(text.substr(0, 4096));
    if (head.starts_with('{') && (contains(head, "\"ir_version\"") || contains(head, "\"irVersion\""))) {
        return onnx_as("as JSON", "json");
    }
    if (head.starts_with('<') && contains(head, "ir_version")) {
        return onnx_as("in ONNX's text syntax", "onnxtxt");
    }
    if (contains(head, "ir_version:")) {
        return onnx_as("as protocol buffer text", "textproto");
    }
    if (contains(head, ") => (") || (head.starts_with("graph ") && contains(head, "%"))) {
        return "this is an ONNX graph as printed for reading; open the .onnx file that it was printed from";
    }
    if (contains(text, "Function profiling") || contains(text, "<% time> <sum %>")) {
        return "this is the text of profile.summary(), which lists times but not the graph; pickle the function after "
               "calling it, or save its dprint(print_type=True): both hold the graph with its times";
    }
    return "";
}

}  // namespace opscope
