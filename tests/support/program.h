#pragma once

#include <QByteArray>
#include <QString>
#include <QStringList>

namespace opscope::testing {

struct Outcome {
    int exit_code = -1;  ///< -1 after a crash or a time-out
    QString out;
    QString err;
};

/// Runs a program in `folder` with no display, and waits for it.
Outcome run_program(const QString& program, const QStringList& words, const QString& folder = {},
                    const QByteArray& input = {});

/// Runs the built `opscope` as a user would.
Outcome run_opscope(const QStringList& words, const QString& folder = {}, const QByteArray& input = {});

QByteArray read_bytes(const QString& path);
void write_bytes(const QString& path, const QByteArray& bytes);

}  // namespace opscope::testing
