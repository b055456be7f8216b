package ranks

// EndRound ends a round of a call in flight that has no messages to wait for. If that is
// the first round, the rest of the call starts only when it next makes progress.
func (c Comm) EndRound() {
	if s := c.recorder; s.scheduling && !s.env.config.Background {
		s.emit(opComputeAside|thenWait, s.borrow(), 0, 0) // a request that is complete at once
	}
}
