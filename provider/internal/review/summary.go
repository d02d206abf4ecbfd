package review

// SummaryFormat is to a Summary what Format is to a Release.
const SummaryFormat = "helmchain.summary/1"

// Summary is a preview of a whole stack. Its JSON has what no Release has.
type Summary struct {
	Format   string    `json:"format"`
	Run      string    `json:"run"`
	Stack    string    `json:"stack"`
	Releases []Release `json:"-"`
	// Warnings are those that no Release has.
	Warnings []string `json:"warnings"`
	// Missing names the Charts of the program of which there is no Release.
	Missing []string `json:"missing"`
	// Unfinished is for the summary that stands until the preview ends.
	Unfinished bool `json:"unfinished"`
}

// Complete returns the summary with its format, and with an empty list for each that is missing.
func (s Summary) Complete() Summary {
	s.Format = SummaryFormat
	s.Warnings = orEmpty(s.Warnings)
	s.Missing = orEmpty(s.Missing)
	return s
}
