version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert]
  settings:
    errcheck:
      # Closing a file that was only read cannot lose anything.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (*io.PipeReader).Close
        - (*github.com/prewind/prewind/internal/transcript.File).Close
        - fmt.Fprint
        - fmt.Fprintf
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-return
        - name: error-naming
        - name: indent-error-flow
        - name: receiver-naming
        - name: unused-parameter
        - name: var-naming
        - name: empty-block
    gocritic:
      disabled-checks: [ifElseChain]
  exclusions:
    rules:
      # The interface that they implement says what they do.
      - linters: [revive]
        text: exported method \w+\.(Marshal|Unmarshal)(JSON|Text) should have comment
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
