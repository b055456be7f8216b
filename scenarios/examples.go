package scenarios

import "embed"

// Examples are the shipped scenarios, and the files that they name. Each starts
// with a comment that says what it shows.
//
//go:embed *.yaml *.star
var Examples embed.FS
