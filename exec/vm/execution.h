#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "exec/vm/session.h"

namespace opscope::exec {

/// A graph that is ready to be called: lowered, planned, and matched with its inputs. Borrows the model and the
/// options. Two that are made of the same give the same numbers in their first calls.
class Execution {
public:
    /// `device` may be null. Throws InputError and RunError.
    Execution(const Model& model, const RunOptions& options, std::unique_ptr<Accelerator> device);

    /// Gives the outputs. If generated inputs make the call fail, it is tried again with others; `starting` is called
    /// before each try.
    std::vector<Array> first_call(Hook& hook, const std::function<void()>& starting);

    const Program& program() const { return program_; }
    const InputSet& inputs() const { return inputs_; }
    Session& session() { return *session_; }

private:
    std::vector<Array> call_with_integers(Hook& hook, const std::function<void()>& starting);

    const RunOptions& options_;
    Program program_;
    InputSet inputs_;
    std::unique_ptr<Session> session_;
};

/// Opens the device that the options name. Null for the CPU.
std::unique_ptr<Accelerator> accelerator_for(const RunOptions& options);

}  // namespace opscope::exec
