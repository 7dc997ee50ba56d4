#pragma once

#include <QString>

#include "reports/fix.h"

// The library's messages are written for the command line. These speak of the window's controls in place of flags.
namespace opscope {

QString in_window_words(QString message);

/// All of the report, and what to do next.
QString fix_report_text(const FixReport& report);

}  // namespace opscope
