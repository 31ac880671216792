# The libraries that pathmine needs, as a Spack environment. UNTESTED: it has never been concretized or built.
# ReadStat is not listed, as Spack has no package for it that we know of. See docs/install.md.
spack:
  specs:
    - cmake@3.24:3
    - ninja
    - openmpi schedulers=slurm  # Better, your site's own: spack external find openmpi
    - boost@1.74:1.86 +mpi +serialization
    - eigen
    - highway@1.0.3:1
    - hdf5 ~mpi
    - fmt
    - nlohmann-json
    - cli11
    - tomlplusplus
    - random123
    - xxhash
    - zlib-api
    - zstd
  concretizer:
    unify: true
  view: true
