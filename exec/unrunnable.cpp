#include "exec/unrunnable.h"

#include "exec/lower/recorded.h"
#include "exec/vm/session.h"

namespace opscope {

std::vector<NodeIndex> find_unrunnable_nodes(const Model& model) {
    std::vector<NodeIndex> nodes;
    for (const NodeIndex index : exec::unrunnable_nodes(exec::lower(model, exec::memory_limit({}), {}))) {
        if (!exec::can_replay(model.top().nodes[index])) {
            nodes.push_back(index);
        }
    }
    return nodes;
}

}  // namespace opscope
