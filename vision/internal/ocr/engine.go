// Package ocr runs PP-OCRv4 on ONNX Runtime. Nothing is loaded before its first use.
package ocr

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	ort "github.com/yalue/onnxruntime_go"
)

// ErrUnavailable is wrapped by the error for OCR files that are absent or do not load.
var ErrUnavailable = errors.New("text cannot be read")

const (
	detectorFile   = "ch_PP-OCRv4_det_infer.onnx"
	recognizerFile = "ch_PP-OCRv4_rec_infer.onnx"
	alphabetFile   = "ppocr_keys_v1.txt"
)

func runtimeFile() string {
	if runtime.GOOS == "windows" {
		return "onnxruntime.dll"
	}
	return "libonnxruntime.so.1"
}

// Engine holds the models of one folder. It is safe for concurrent use.
type Engine struct {
	dir                  string
	recognizer, detector func() (*ort.DynamicAdvancedSession, error)
	alphabet             func() ([]rune, error)
	loading              atomic.Int64
}

var engines sync.Map

// In returns the engine for the files in dir. Models stay loaded for the life of the process.
func In(dir string) *Engine {
	e := &Engine{dir: dir}
	e.recognizer = sync.OnceValues(func() (*ort.DynamicAdvancedSession, error) { return e.load(recognizerFile, "softmax_11.tmp_0") })
	e.detector = sync.OnceValues(func() (*ort.DynamicAdvancedSession, error) { return e.load(detectorFile, "sigmoid_0.tmp_0") })
	e.alphabet = sync.OnceValues(func() ([]rune, error) {
		data, err := os.ReadFile(filepath.Join(dir, alphabetFile))
		// The model's first class is "nothing", and its last the space.
		return []rune("\x00" + strings.NewReplacer("\r", "", "\n", "").Replace(string(data)) + " "), err
	})
	shared, _ := engines.LoadOrStore(dir, e)
	return shared.(*Engine)
}

// Present returns an error that says how to get the files, if one is absent.
func (e *Engine) Present() error {
	for _, name := range []string{recognizerFile, detectorFile, alphabetFile, runtimeFile()} {
		if _, err := os.Stat(filepath.Join(e.dir, name)); err != nil {
			return fmt.Errorf("%w: the OCR file %s is not in %s; copy the ocr folder that \"make build\" or \"make windows\" "+
				"puts beside the program, or name such a folder in LOOKGLASS_OCR", ErrUnavailable, name, e.dir)
		}
	}
	return nil
}

// Loading is the time spent on loading models so far.
func (e *Engine) Loading() time.Duration { return time.Duration(e.loading.Load()) }

var environment sync.Mutex

func (e *Engine) startRuntime() error {
	environment.Lock()
	defer environment.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	// By its full path: Windows has an older one of the same name.
	path, err := filepath.Abs(filepath.Join(e.dir, runtimeFile()))
	if err != nil {
		return err
	}
	ort.SetSharedLibraryPath(path)
	if err := ort.InitializeEnvironment(); err != nil {
		if runtime.GOOS == "windows" {
			return fmt.Errorf("%w; it needs Microsoft's Visual C++ Redistributable (MSVCP140.dll)", err)
		}
		return err
	}
	return ort.DisableTelemetry()
}

func (e *Engine) load(file, output string) (*ort.DynamicAdvancedSession, error) {
	if err := e.Present(); err != nil {
		return nil, err
	}
	defer func(start time.Time) { e.loading.Add(int64(time.Since(start))) }(time.Now())
	session, err := e.newSession(file, output)
	if err != nil {
		return nil, fmt.Errorf("%w: %s does not load: %w", ErrUnavailable, filepath.Join(e.dir, file), err)
	}
	return session, nil
}

func (e *Engine) newSession(file, output string) (*ort.DynamicAdvancedSession, error) {
	if err := e.startRuntime(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy()
	// Callers read several lines at once, which keeps the processors busier than threads within one
	// line do. Inputs of ever new widths would make a memory pattern grow. An arena speeds the
	// recognizer by a fifth, but would keep the detector's large buffers for good.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1), options.SetMemPattern(false),
		options.SetCpuMemArena(file == recognizerFile)); err != nil {
		return nil, err
	}
	model, err := os.ReadFile(filepath.Join(e.dir, file))
	if err != nil {
		return nil, err
	}
	return ort.NewDynamicAdvancedSessionWithONNXData(model, []string{"x"}, []string{output}, options)
}

// run feeds a grey picture to a model that takes three channels, and lends the output to use.
func run(model func() (*ort.DynamicAdvancedSession, error), pix []float32, w, h int, use func(data []float32, shape ort.Shape)) error {
	session, err := model()
	if err != nil {
		return err
	}
	input, err := ort.NewTensor(ort.NewShape(1, 3, int64(h), int64(w)), append(append(pix[:len(pix):len(pix)], pix...), pix...))
	if err != nil {
		return err
	}
	defer ort.Value(input).Destroy()
	outputs := []ort.Value{nil}
	if err := session.Run([]ort.Value{input}, outputs); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	defer outputs[0].Destroy()
	output, ok := outputs[0].(*ort.Tensor[float32])
	if !ok {
		return fmt.Errorf("%w: the model is not PP-OCRv4", ErrUnavailable)
	}
	use(output.GetData(), output.GetShape())
	return nil
}
