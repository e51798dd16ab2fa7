// Package app is the process and its front ends.
package app

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"lookglass/app/internal/cli"
	"lookglass/internal/desktop"
)

// Main runs the program with this process's arguments, and returns its exit code.
func Main() int {
	if desktop.ServeGuardian() {
		return 0
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	return cli.Execute(ctx, cli.Process{Args: os.Args[1:], Stdout: os.Stdout, Stderr: os.Stderr, LookupEnv: os.LookupEnv})
}
