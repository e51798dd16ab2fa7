version: "2"
linters:
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - unconvert
  settings:
    staticcheck:
      # The default checks, less the rewrites that are a matter of taste.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
    errcheck:
      # Nothing can be done about these, and nothing is lost by them.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - (*os.Root).Close
        - (*database/sql.Rows).Close
        - (*github.com/gofrs/flock.Flock).Close
        - os.RemoveAll
        - (*gocv.io/x/gocv.Mat).Close
        - (*gocv.io/x/gocv.SIFT).Close
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
        - (github.com/yalue/onnxruntime_go.Value).Destroy
        - golang.org/x/sys/windows.CloseHandle
        - (golang.org/x/sys/windows.Token).Close
        - (golang.org/x/sys/windows/registry.Key).Close
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
