version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gochecknoinits
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - usetesting
  settings:
    errcheck:
      # Text goes to buffers and to writers that report a failure when they are flushed or closed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    testifylint:
      disable: [float-compare, require-error]
    depguard:
      # Imports run one way. Each folder lists what it may import from this project: see docs/architecture.md.
      rules:
        helpers:
          files: ["${base-path}/internal/lists/**", "${base-path}/internal/suggest/**", "!$test"]
          <<: &only-these
            list-mode: lax
            deny: [{pkg: github.com/collsim/collsim, desc: it is not among the imports that .golangci.yml allows here}]
        sim:
          files: ["${base-path}/sim/**", "!$test"]
          <<: *only-these
          allow:
            - &sim github.com/collsim/collsim/sim
        files:
          files: ["${base-path}/internal/files/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - &suggest github.com/collsim/collsim/internal/suggest
            - &files github.com/collsim/collsim/internal/files
        host:
          files: ["${base-path}/internal/host/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *files
            - &host github.com/collsim/collsim/internal/host
        shmmodel:
          files: ["${base-path}/shmmodel/**", "!$test"]
          <<: *only-these
          allow: [*sim]
        ranks:
          files: ["${base-path}/ranks/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - &shmmodel github.com/collsim/collsim/shmmodel
            - &ranks github.com/collsim/collsim/ranks
        algorithms:
          files: ["${base-path}/algorithms/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *shmmodel
            - *ranks
            - &lists github.com/collsim/collsim/internal/lists
            - *suggest
            - *files
            - &algorithms github.com/collsim/collsim/algorithms
        scenarios:
          files: ["${base-path}/scenarios/*.go", "${base-path}/scenarios/machines/**", "${base-path}/scenarios/internal/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *ranks
            - *lists
            - *suggest
            - *files
            - *algorithms
            - &scenarios-top github.com/collsim/collsim/scenarios$
            - &scenarios-machines github.com/collsim/collsim/scenarios/machines
            - &scenarios-internal github.com/collsim/collsim/scenarios/internal
        results:
          files: ["${base-path}/results/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *ranks
            - *lists
            - *files
            - *host
            - &results github.com/collsim/collsim/results
        run:
          files: ["${base-path}/scenarios/run/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *shmmodel
            - *ranks
            - *lists
            - *suggest
            - *files
            - *algorithms
            - *scenarios-top
            - *results
            - &scenarios-run github.com/collsim/collsim/scenarios/run
        sweep:
          files: ["${base-path}/internal/sweep/**", "!$test"]
          <<: *only-these
          allow: [*sim, *files, *host, *algorithms, *scenarios-top, *results, *scenarios-run]
        batch:
          files: ["${base-path}/scenarios/batch/**", "!$test"]
          <<: *only-these
          allow:
            - *scenarios-top
            - *results
            - *scenarios-run
            - &sweep github.com/collsim/collsim/internal/sweep
        calibrate:
          files: ["${base-path}/internal/calibrate/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *ranks
            - *lists
            - *suggest
            - *files
            - *host
            - *algorithms
            - &scenarios github.com/collsim/collsim/scenarios
            - *results
            - *sweep
            - &calibrate github.com/collsim/collsim/internal/calibrate
        probe:
          files: ["${base-path}/internal/probe/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *ranks
            - *lists
            - *suggest
            - *files
            - *host
            - *algorithms
            - *scenarios
            - *results
            - *sweep
            - *calibrate
            - &probe github.com/collsim/collsim/internal/probe
        command:
          files: ["${base-path}/internal/command/**", "!$test"]
          <<: *only-these
          allow: [*sim, *ranks, *lists, *suggest, *files, *host, *algorithms, *scenarios, *results, *sweep]
        cli:
          files: ["${base-path}/internal/cli/**", "${base-path}/cmd/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *ranks
            - *lists
            - *suggest
            - *files
            - *host
            - *algorithms
            - *scenarios
            - *results
            - *sweep
            - *calibrate
            - *probe
            - &command github.com/collsim/collsim/internal/command
            - &cli github.com/collsim/collsim/internal/cli
        checks:
          files: ["${base-path}/internal/bench/**", "${base-path}/internal/conformance/**", "${base-path}/internal/simtest/**", "!$test"]
          <<: *only-these
          allow:
            - *sim
            - *ranks
            - *lists
            - *suggest
            - *files
            - *host
            - *algorithms
            - *scenarios
            - *results
            - *sweep
            - &conformance github.com/collsim/collsim/internal/conformance
        components:
          files: ["${base-path}/algorithms/*/**", "!$test"]
          deny: &components
            - {pkg: github.com/collsim/collsim/algorithms/basic, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/demo, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/han$, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/inter, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/libnbc, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/self, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/sm, desc: only a library lists components}
            - {pkg: github.com/collsim/collsim/algorithms/tuned$, desc: only a library lists components}
        library:
          files: ["$all", "!$test", "!${base-path}/algorithms/**", "!${base-path}/internal/command/tune/**", "!${base-path}/internal/command/rulecheck/**", "!${base-path}/internal/bench/**"]
          deny: *components
        core:
          files: ["${base-path}/{sim,shmmodel,ranks,algorithms,scenarios,results}/**", "!$test"]
          deny:
            - {pkg: os, desc: files come through an fs.FS}
            - {pkg: runtime, desc: only the command may tune the process}
        actors:
          files: ["$all", "!${base-path}/ranks/actors*.go"]
          deny: [{pkg: github.com/asynkron/protoactor-go, desc: ranks/actors.go is the one place for it}]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
