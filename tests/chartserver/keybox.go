package chartserver

import (
	"encoding/binary"
	"slices"
)

// Keybox holds the public key as GnuPG's pubring.kbx does, without the indexes that only GnuPG reads.
func (s *Signer) Keybox() []byte {
	number := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	header := slices.Concat(number(32), []byte{1, 1, 0, 2}, []byte("KBXf"), make([]byte, 20))
	return slices.Concat(header, number(16+len(s.Keyring)), []byte{2, 1, 0, 0}, number(16), number(len(s.Keyring)), s.Keyring)
}
