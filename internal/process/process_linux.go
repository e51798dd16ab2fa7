package process

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// family knows its members by their session, and by a mark in the environment of those that left it.
type family struct {
	session int
	mark    string
}

func find(program string) (string, error) { return exec.LookPath(program) }

func decode(output []byte) string { return strings.ToValidUTF8(string(output), "\uFFFD") }

func (f *family) start(cmd *exec.Cmd, outlive bool) error {
	f.mark = "LOOKGLASS_FAMILY=" + rand.Text()
	cmd.Env = append(cmd.Env, f.mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !outlive {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	f.session = cmd.Process.Pid
	return nil
}

// The fields of /proc/PID/stat that follow the name.
const (
	statState   = 0
	statSession = 3
	statUser    = 11
	statSystem  = 12
)

func stat(dir string) []string {
	data, _ := os.ReadFile(dir + "/stat")
	if fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:])); len(fields) > statSystem {
		return fields
	}
	return make([]string, statSystem+1)
}

func procDir(pid int) string { return fmt.Sprint("/proc/", pid) }

func (f *family) includes(pid int) bool {
	if stat(procDir(pid))[statSession] == strconv.Itoa(f.session) {
		return true
	}
	environment, _ := os.ReadFile(procDir(pid) + "/environ")
	return bytes.Contains(environment, []byte(f.mark))
}

func (f *family) kill() {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && f.includes(pid) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may just have ended
		}
	}
}

func (*family) release() {}

// Name returns the file name of a running process's program, or "".
func Name(pid int) string {
	line, _ := os.ReadFile(procDir(pid) + "/cmdline")
	first, _, _ := strings.Cut(string(line), "\x00")
	first = first[strings.LastIndexAny(first, `/\`)+1:]
	// The kernel's name for it is cut to 15 bytes, but names the script where the line names its interpreter.
	comm, _ := os.ReadFile(procDir(pid) + "/comm")
	if short := strings.TrimSpace(string(comm)); !strings.HasPrefix(first, short) || strings.Contains(first, " ") {
		return short
	}
	return first
}

// Work returns the processor time that a process has used, and whether it is waiting for more or for the disk.
func Work(pid int) (used time.Duration, waiting bool) {
	const tick = 10 * time.Millisecond
	fields := stat(procDir(pid))
	user, _ := strconv.Atoi(fields[statUser])
	system, _ := strconv.Atoi(fields[statSystem])
	threads, _ := filepath.Glob(procDir(pid) + "/task/*")
	for _, thread := range threads {
		if state := stat(thread)[statState]; state == "R" || state == "D" {
			waiting = true
		}
	}
	return time.Duration(user+system) * tick, waiting
}
