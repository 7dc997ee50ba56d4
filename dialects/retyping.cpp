#include "dialects/retyping.h"

namespace opscope {

const Retyping& retyping_of(const Model& model) {
    switch (model.family) {
        case Family::Onnx: return dialects::onnx::kRetyping;
        case Family::Torch: return dialects::torch::kRetyping;
        case Family::Theano: break;
    }
    return dialects::theano::kRetyping;
}

}  // namespace opscope
