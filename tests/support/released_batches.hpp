#pragma once

#include "stoker/stoker.hpp"

namespace stoker::test {

/// Fails the test unless loaders on `device` deliver what the first release did, to the bit: for
/// every order, shard, augmentation and dtype, over three epochs.
void expect_released_batches(Device device, Placement placement);

}  // namespace stoker::test
