package noise

import "github.com/collsim/collsim/sim"

// The operating system has a rank's CPU for the first part of each period.

// available is the CPU time that a rank has had until t, from some origin.
func (s *Source) available(rank int32, t sim.Time) sim.Duration {
	os, t := s.config.OS, t+s.phases[rank]
	return t/os.Period*(os.Period-os.Duration) + max(t%os.Period-os.Duration, 0)
}

// finish is when a rank that starts now has had d of CPU time.
func (s *Source) finish(rank int32, now sim.Time, d sim.Duration) sim.Time {
	if s.phases == nil || d == 0 {
		return now + d
	}
	os, goal := s.config.OS, s.available(rank, now)+d
	periods := (goal - 1) / (os.Period - os.Duration)
	if periods > 2*sim.Horizon/os.Period {
		return sim.Horizon
	}
	return min(goal+(periods+1)*os.Duration-s.phases[rank], sim.Horizon)
}

// resume is the first moment from t on at which a rank has its CPU.
func (s *Source) resume(rank int32, t sim.Time) sim.Time {
	if s.phases == nil {
		return t
	}
	return t + max(s.config.OS.Duration-(t+s.phases[rank])%s.config.OS.Period, 0)
}

// Stolen is how much of a stretch of time the operating system had a rank's CPU.
func (s *Source) Stolen(rank int32, start, end sim.Time) sim.Duration {
	if s == nil || s.phases == nil {
		return 0
	}
	return end - start - (s.available(rank, end) - s.available(rank, start))
}
