version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - nilnesserr
    - rowserrcheck
    - unconvert
    - wastedassign
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
