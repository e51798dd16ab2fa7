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
    - unparam
    - usetesting
  settings:
    errcheck:
      # Nothing can be done about these, and nothing is lost by them.
      exclude-functions:
        - (*os.File).Close
        - (io.ReadCloser).Close
        - os.RemoveAll
        - (*gocv.io/x/gocv.Mat).Close
        - (*gocv.io/x/gocv.SIFT).Close
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
        - (*github.com/yalue/onnxruntime_go.Tensor).Destroy
        - (github.com/yalue/onnxruntime_go.Value).Destroy
        - golang.org/x/sys/windows.CloseHandle
        - (golang.org/x/sys/windows.Token).Close
        - (golang.org/x/sys/windows/registry.Key).Close
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
