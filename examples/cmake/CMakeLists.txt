# cmake -S . -B build && cmake --build build && build/block_size
# Where gpumodel is not in a system folder, add -DCMAKE_PREFIX_PATH=PREFIX.
cmake_minimum_required(VERSION 3.16)
project(block_size LANGUAGES CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GPUMODEL REQUIRED IMPORTED_TARGET gpumodel>=0.1)

add_executable(block_size block_size.cpp)
target_compile_features(block_size PRIVATE cxx_std_17)
target_link_libraries(block_size PRIVATE PkgConfig::GPUMODEL)
