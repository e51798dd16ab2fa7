// Package version names this build.
package version

// Number is the product's version. FyneApp.toml repeats it, and a test keeps the two in step.
const Number = "0.1.0"
