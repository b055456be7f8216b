package ranks

// EndRound ends a round of a call in flight that has no messages to wait for. If that is
// the first round, the rest of the call starts only when it next makes progress.
func (c Comm) EndRound() {
	if s := c.recorder; s.scheduling && !s.env.config.Background {
		s.emit(opComputeAside|thenWait, s.borrow(), 0, 0) // a request that is complete at once
	}
}

// StartAndWait is Wait(Start(schedule)). With no other call in flight the rank has nothing
// to take turns with, so the schedule runs as part of the program, which is much quicker.
func (c Comm) StartAndWait(schedule func(Comm)) {
	s := c.recorder
	if s.forgetEndedCalls(); len(s.calls) > 0 || s.scheduling {
		c.Wait(c.Start(schedule))
		return
	}
	c.tag = s.nextTag(c.group)
	schedule(c)
}

// hasCallTag reports whether the rank's messages are now those of a non-blocking call. Such a call makes no blocking sends.
func (r *rank) hasCallTag() bool { return r.channel&MaxTag >= firstCallTag }
