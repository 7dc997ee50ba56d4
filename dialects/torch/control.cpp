// The ops that hold graphs: cond, while_loop, scan, map, and the wrappers of no_grad and autocast.
#include "dialects/binding.h"
#include "dialects/torch/ops.h"

namespace opscope::dialects::torch {
namespace {

Binding bind_while(const Node& node, const Graph& body) {
    Binding binding = bind_from(node, 0);
    const bool is_condition = body.outputs.size() == 1 && body.values[body.outputs[0]].type.dtype == DType::Bool;
    if (is_condition) {
        binding.output_to.clear();
    }
    return binding;
}

void run_while(Inference& at) {
    const Extent steps = Extent::unknown();
    at.solve_body(0, {}, Visit::Certain);
    const Extent of_condition = at.body_multiply_adds;
    at.solve_body(1, {}, Visit::Possible);
    at.body_runs = {steps + 1, steps};
    at.multiply_adds = of_condition * (steps + 1) + at.body_multiply_adds * steps;
}

void run_scan(Inference& at) {
    at.solve_body(0, {});
    at.repeats_body(at.size(static_cast<std::size_t>(at.attributes.integer(kCarried, 0)), 0));
}

}  // namespace

void add_control(OpTable& all) {
    constexpr OpKind kKind = OpKind::Control;
    all.add("higher_order.cond", {.kind = kKind, .infer = infer_branches, .bind = bind_branch});
    all.add("higher_order.while_loop", {.kind = kKind, .infer = run_while, .bind = bind_while});
    all.add("higher_order.scan higher_order.map_impl", {.kind = kKind, .infer = run_scan, .bind = bind_in_order});
    all.add("higher_order.wrap_with_set_grad_enabled higher_order.wrap_with_autocast",
            {.kind = kKind, .infer = infer_call, .traits = Trait::Call, .bind = bind_in_order});
    all.amend_all([](OpDefinition& op) { op.title = op.op; });
    all.amend("higher_order.map_impl", [](OpDefinition& op) { op.title = "map"; });
    all.amend("higher_order.wrap_with_set_grad_enabled", [](OpDefinition& op) { op.title = "set_grad_enabled"; });
    all.amend("higher_order.wrap_with_autocast", [](OpDefinition& op) { op.title = "autocast"; });
}

}  // namespace opscope::dialects::torch
