//go:build !linux

package node

import "errors"

func runBesideNode() error { return errors.New("the tests on a real node need Linux") }
