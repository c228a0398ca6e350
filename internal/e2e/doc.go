// Package e2e tests the companion binary as its users run it: behind the real DeepSeek
// Harness, the official OpenAI client and a browser, and under faults and load.
//
// The tests have the build tag "integration". Run them with `bash .ci/run integration postgres`,
// which installs what they need.
package e2e
