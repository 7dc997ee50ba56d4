#pragma once

#include <string>
#include <vector>

#include "analysis/flow.h"
#include "dialects/dialect.h"

// What the transfers in a file say about where its nodes run.
namespace opscope {

/// Whether the node wants that input in host memory even when it runs on the device, as Reshape wants its shape.
bool is_host_pinned(const Flow& flow, Flow::SiteId site, std::size_t position);

/// Why a node is on the host, as far as the graph shows it.
HostReason reason_for_host(const Flow& flow, Flow::SiteId site);

/// In a graph that no compiler has touched, the first node that one would move to the GPU. Otherwise kNone.
Flow::SiteId first_unplaced_node(const Flow& flow);

/// The inputs that the node works on as they come back from the device. With any, it runs on the host.
std::vector<Flow::SlotId> inputs_from_device(const Flow& flow, Flow::SiteId site);

/// The copy that brings the node an input from the device, if the user wrote it. Otherwise kNone.
Flow::SiteId users_copy_before(const Flow& flow, Flow::SiteId site);

/// "64.0 KiB", or the type where the size is not known.
std::string describe_size(const Value& value);

}  // namespace opscope
