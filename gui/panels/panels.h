#pragma once

#include <QWidget>
#include <functional>

#include "gui/session.h"

// The window's panels. Each follows the session by itself, and all share its selection.
namespace opscope {

/// `fix` is called for a click on a finding's button.
QWidget* make_findings_panel(Session& session, std::function<void(const Finding&)> fix);
QWidget* make_inspector_panel(Session& session);
/// The tree of groups and nodes, under a search field named "search".
QWidget* make_outline_panel(Session& session);
QWidget* make_profile_panel(Session& session);
QWidget* make_memory_panel(Session& session);
QWidget* make_changes_panel(Session& session);
QWidget* make_legend_strip(Session& session);

}  // namespace opscope
