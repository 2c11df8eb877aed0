// Package apiserver gives a test a real Kubernetes API server of its own, on loopback, with no controllers.
// It is empty without the build tag record or cluster.
package apiserver
