#pragma once

#include <mpi.h>

#include <stoker/loader_options.hpp>

namespace parallel {

/// MPI knows the ranks best. A job without it would call stoker::Shard::from_environment().
inline stoker::Shard my_shard() {
  stoker::Shard shard;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &shard.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &shard.world_size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &shard.local_rank);
  MPI_Comm_free(&node);
  return shard;
}

}  // namespace parallel
