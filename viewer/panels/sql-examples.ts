/** Each reads the index or a bounded range, or has a limit, so it suits a trace of any size. */
export const EXAMPLES: Readonly<Record<string, string>> = {
  'The longest frames': `SELECT number AS frame, start_ns, dur_ns
FROM frame
WHERE frame_set = 'default'
  AND end_ns > $from AND start_ns < $to
ORDER BY dur_ns DESC LIMIT 100`,

  'The longest instance of each timer': `SELECT z.name, z.system, z.dur_ns,
       z.start_ns, z.track_id, z.depth
FROM (SELECT DISTINCT name
      FROM zone_summary($from, $to)) s,
     longest_zone(s.name, $from, $to) z
ORDER BY z.dur_ns DESC`,

  'Zones over 5 ms': `SELECT name, system, dur_ns, self_ns,
       start_ns, track_id, depth
FROM zone
WHERE dur_ns > 5e6 AND track_id IN ($tracks)
  AND end_ns > $from AND start_ns < $to
LIMIT 1000`,

  'Systems in the 10 longest frames': `SELECT f.number AS frame, s.system,
       sum(s.self_ns) AS self_ns
FROM (SELECT * FROM frame
      WHERE frame_set = 'default'
        AND end_ns > $from AND start_ns < $to
      ORDER BY dur_ns DESC LIMIT 10) f,
     zone_summary(f.start_ns, f.end_ns) s
GROUP BY 1, 2 ORDER BY self_ns DESC`,

  'Zones with arguments': `SELECT z.name, z.system, a.key, a.value,
       z.dur_ns, start_ns, track_id, z.depth
FROM argument a
JOIN zone z USING (track_id, start_ns)
WHERE z.number = a.zone_number
  AND a.start_ns BETWEEN $from AND $to
LIMIT 1000`,

  Threads: `SELECT name, group_name, tid, zones,
       started_ns, exited_ns
FROM track WHERE kind = 'thread'`,

  'The columns of a table': `SELECT name, type FROM pragma_table_info('zone')`,
};
