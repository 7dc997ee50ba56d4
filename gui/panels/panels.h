#pragma once

#include <QWidget>
#include <functional>

#include "diagram/weights_in.h"
#include "gui/session.h"

// The window's panels. Each follows the session by itself, and all share its selection.
namespace opscope {

struct PanelWithControls {
    QWidget* panel = nullptr;
    QWidget* controls = nullptr;  ///< for its title bar
};

using SaveWeights = std::function<void(const std::vector<StoredWeight>&)>;

/// `fix` is called for a click on a finding's button.
QWidget* make_findings_panel(Session& session, std::function<void(const Finding&)> fix);
QWidget* make_inspector_panel(Session& session, SaveWeights save);
/// The tree of groups and nodes, under a search field named "search".
QWidget* make_outline_panel(Session& session);
PanelWithControls make_profile_panel(Session& session);
/// The page of that panel which lists every node.
QWidget* make_node_times(Session& session);
QWidget* make_memory_panel(Session& session);
QWidget* make_changes_panel(Session& session);
QWidget* make_breadcrumb(Session& session);
QWidget* make_legend_strip(Session& session);

}  // namespace opscope
