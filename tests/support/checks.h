#pragma once

#include <QTest>
#include <string>
#include <string_view>

#include "base/text.h"

/// Fails, and shows the whole text, unless it holds the part.
#define VERIFY_CONTAINS(text, part)                                        \
    do {                                                                   \
        const std::string& whole_text = std::string(text);                 \
        QVERIFY2(opscope::contains(whole_text, part), whole_text.c_str()); \
    } while (false)

/// Compares as text, so that a failure shows both sides.
#define COMPARE_TEXT(found, wanted) \
    QCOMPARE(QString::fromStdString(std::string(found)), QString::fromStdString(std::string(wanted)))
