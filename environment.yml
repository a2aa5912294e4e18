# Everything needed to build and test Stoker without root. Add cuda-toolkit for a GPU.
name: stoker
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  # The library
  - fast_float
  - fmt
  - hdf5
  - libarchive
  - libhwy
  - libiconv
  - libjpeg-turbo
  - libparquet
  - libpng
  - libwebp-base
  - lmdb <1
  - nlohmann_json
  - protozero
  - zlib
  # The Python package
  - pip
  # The command, the examples and the benchmarks
  - benchmark
  - cli11
  - eigen
  - openmpi
  # The tests
  - curl
  - dlpack
  - gmock
  - gtest
  - h5py
  - numpy
  - pillow
  - protobuf
  - pyarrow-core
  - pytest
  - python
  - python-lmdb
