// Helm charts that depend on each other, previewed with their dependencies' CRDs and installed as real Helm releases.
package helmchain
