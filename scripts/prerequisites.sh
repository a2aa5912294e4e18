# shellcheck shell=bash
# shellcheck disable=SC2034  # the lists are for the scripts that source this

# What the library and the examples cannot do without.
core_packages=(g++ cmake ninja-build liblmdb-dev libprotozero-dev libhwy-dev libfast-float-dev
  libfmt-dev libarchive-dev zlib1g-dev libeigen3-dev libcli11-dev nlohmann-json3-dev)
build_packages=("${core_packages[@]}" libjpeg-dev libpng-dev libwebp-dev libstb-dev)
test_packages=(libgmock-dev libbenchmark-dev libdlpack-dev libopenmpi-dev openmpi-bin curl procps
  python3-pytest python3-numpy python3-pil python3-lmdb python3-protobuf libhdf5-dev python3-h5py
  pkg-config python3-dev python3-venv)

# Installs those of the Debian packages named that are missing. A conda environment made from
# environment.yml has them all. Elsewhere, CMake says which of them it cannot find.
require_packages() {
  if [[ -n ${CONDA_PREFIX:-} && -e $CONDA_PREFIX/include/protozero ]]; then return; fi
  if ! command -v apt-get > /dev/null; then
    echo "Stoker needs your system's equivalents of these, or environment.yml: $*" >&2
    return
  fi

  local package missing=() as_root=()
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  echo "Installing ${missing[*]}" >&2
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  if ! "${as_root[@]}" sh -c 'apt-get update -qq; DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "$@" > /dev/null' sh "${missing[@]}"; then
    echo "Could not install them. Have them installed, or use environment.yml." >&2
    return 1
  fi
}

# require_environment FOLDER PACKAGE...: makes a Python environment there, with those from PyPI.
# STOKER_PYTHON names the interpreter, if it is not python3.
require_environment() {
  local folder=$1 wanted="${STOKER_PYTHON:-python3} ${*:2}"
  [[ $(cat "$folder/installed" 2> /dev/null) != "$wanted" ]] || return 0
  echo "Installing ${*:2} in $folder" >&2
  "${STOKER_PYTHON:-python3}" -m venv --clear "$folder"
  "$folder/bin/python" -m pip install -q --disable-pip-version-check --no-compile "${@:2}" >&2
  echo "$wanted" > "$folder/installed"
}

# What building and testing the Python package takes.
python_packages=('nanobind>=3.1,<4' 'numpy>=2.1' h5py pandas pillow polars pyarrow pytest)
