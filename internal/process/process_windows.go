package process

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"lookglass/internal/textfile"
)

var (
	ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	isProcessInJob  = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")
)

// family is a job object.
type family struct{ job windows.Handle }

// find also looks under App Paths, as the Run box does.
func find(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err == nil || strings.ContainsAny(program, `/\`) {
		return path, err
	}
	name := strings.TrimSuffix(strings.ToLower(program), ".exe") + ".exe"
	for _, root := range []registry.Key{registry.CURRENT_USER, registry.LOCAL_MACHINE} {
		key, keyErr := registry.OpenKey(root, `Software\Microsoft\Windows\CurrentVersion\App Paths\`+name, registry.QUERY_VALUE)
		if keyErr != nil {
			continue
		}
		value, _, _ := key.GetStringValue("")
		_ = key.Close()
		if value, _ = registry.ExpandString(strings.Trim(value, `"`)); value != "" {
			return exec.LookPath(value)
		}
	}
	if errors.Is(err, exec.ErrDot) {
		return "", fmt.Errorf(`%s is in the current folder; name it by a path, as in .\%s`, program, program)
	}
	return "", err
}

// decode reads UTF-8, UTF-16, or else the console's code page.
func decode(output []byte) string {
	if text, err := textfile.Decode(output); err == nil {
		return text
	} else if utf8.Valid(output) {
		return string(output)
	}
	const oem = 1
	wide := make([]uint16, len(output))
	n, _ := windows.MultiByteToWideChar(oem, 0, &output[0], int32(len(output)), &wide[0], int32(len(wide)))
	return windows.UTF16ToString(wide[:n])
}

func (f *family) start(cmd *exec.Cmd, outlive bool) (err error) {
	// Windows runs a batch file through cmd.exe, which would read such an argument as commands.
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); ext == ".bat" || ext == ".cmd" {
		if i := slices.IndexFunc(cmd.Args[1:], func(a string) bool { return strings.ContainsAny(a, "\"%!^&|<>\r\n") }); i >= 0 {
			return fmt.Errorf(`argument %d holds one of " %% ! ^ & | < > or a line end, which a batch file cannot be given safely; `+
				"pass it under env", i+1)
		}
	}
	if f.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	f.endWithUs(!outlive)
	// It joins the job before it can start anything. Its own group keeps our Ctrl+C from it.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW,
	}
	if err = cmd.Start(); errors.Is(err, windows.ERROR_ELEVATION_REQUIRED) {
		err = errors.New("it asks for administrator rights; run Lookglass as administrator")
	}
	if err == nil {
		if err = f.adopt(cmd.Process.Pid); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		f.release()
	}
	return err
}

func (f *family) adopt(pid int) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if err := windows.AssignProcessToJobObject(f.job, handle); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (f *family) endWithUs(end bool) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	if end {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	}
	_, _ = windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

// Query calls read with a handle to the process, if one can be had.
func Query(pid int, read func(windows.Handle)) {
	if handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid)); err == nil {
		defer windows.CloseHandle(handle)
		read(handle)
	}
}

func (f *family) includes(pid int) bool {
	var in int32
	if f.job != 0 { // with none, the call would ask about any job
		Query(pid, func(h windows.Handle) {
			_, _, _ = isProcessInJob.Call(uintptr(h), uintptr(f.job), uintptr(unsafe.Pointer(&in)))
		})
	}
	return in != 0
}

func (f *family) kill() { _ = windows.TerminateJobObject(f.job, 1) }

func (f *family) release() {
	if f.job != 0 {
		f.endWithUs(false)
		_ = windows.CloseHandle(f.job)
		f.job = 0
	}
}

// Name returns the file name of a running process's program, or "".
func Name(pid int) (name string) {
	Query(pid, func(h windows.Handle) {
		path := make([]uint16, 1024)
		size := uint32(len(path))
		if windows.QueryFullProcessImageName(h, 0, &path[0], &size) == nil {
			name = filepath.Base(windows.UTF16ToString(path))
		}
	})
	return name
}

// Work returns the processor time that a process has used. Windows does not say cheaply whether it waits for more.
func Work(pid int) (used time.Duration, waiting bool) {
	Query(pid, func(h windows.Handle) {
		var created, ended, kernel, user windows.Filetime
		if windows.GetProcessTimes(h, &created, &ended, &kernel, &user) == nil {
			for _, t := range []windows.Filetime{kernel, user} {
				used += time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
			}
		}
	})
	return used, false
}
