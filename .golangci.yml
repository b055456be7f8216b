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
      # Imports run one way: see docs/architecture.md.
      rules:
        sim:
          files: ["${base-path}/sim/**", "!$test"]
          deny:
            - &shmmodel {pkg: github.com/collsim/collsim/shmmodel, desc: it is a later layer}
            - &ranks {pkg: github.com/collsim/collsim/ranks, desc: it is a later layer}
            - &algorithms {pkg: github.com/collsim/collsim/algorithms, desc: it is a later layer}
            - &scenarios {pkg: github.com/collsim/collsim/scenarios, desc: it is a later layer}
            - &results {pkg: github.com/collsim/collsim/results, desc: it is a later layer}
        shmmodel:
          files: ["${base-path}/shmmodel/**", "!$test"]
          deny: [*ranks, *algorithms, *scenarios, *results]
        ranks:
          files: ["${base-path}/ranks/**", "!$test"]
          deny: [*algorithms, *scenarios, *results]
        algorithms:
          files: ["${base-path}/algorithms/**", "!$test"]
          deny: [*scenarios, *results]
        components:
          files: ["${base-path}/algorithms/*/**", "!$test"]
          deny:
            - {pkg: github.com/collsim/collsim/algorithms/basic, desc: no component imports another}
            - {pkg: github.com/collsim/collsim/algorithms/demo, desc: no component imports another}
            - {pkg: github.com/collsim/collsim/algorithms/inter, desc: no component imports another}
            - {pkg: github.com/collsim/collsim/algorithms/self, desc: no component imports another}
            - {pkg: github.com/collsim/collsim/algorithms/sm, desc: no component imports another}
            - {pkg: github.com/collsim/collsim/algorithms/tuned$, desc: no component imports another}
        scenarios:
          files: ["${base-path}/scenarios/*.go", "${base-path}/scenarios/machines/**", "!$test"]
          deny: [*results]
        results:
          files: ["${base-path}/results/**", "!$test"]
          deny:
            - {pkg: github.com/collsim/collsim/scenarios/run, desc: it is a later layer}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
