//go:build !linux

package main

func spareAddressSpace() {}
