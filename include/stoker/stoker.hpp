#pragma once

// The whole API, except for the adapters to other libraries.

#include "stoker/arrays.hpp"
#include "stoker/batch.hpp"
#include "stoker/cifar.hpp"
#include "stoker/csv.hpp"
#include "stoker/dataset.hpp"
#include "stoker/device.hpp"
#include "stoker/error.hpp"
#include "stoker/graph_loader.hpp"
#include "stoker/idx.hpp"
#include "stoker/lmdb.hpp"
#include "stoker/loader.hpp"
#include "stoker/numpy.hpp"
#include "stoker/open.hpp"
#include "stoker/pictures.hpp"
#include "stoker/random.hpp"
#include "stoker/resize.hpp"
#include "stoker/sample.hpp"
#include "stoker/schema.hpp"
#include "stoker/source.hpp"
#include "stoker/transform.hpp"
