format: tpuplan/routes/v1
slice: moe
cubes: [c4, c2]
left_out: []
vcs: 2
link_load: 73
mean_hops: 3.3588
ideal_link_load: 71.03
ideal_lower_bound: 71.02
wiring_digest: c15f77bc538499705acf2fdb0d8b9f9ee5648b0ce7919255c49bdbdc5dacd8e6
table_digest: "6b64405526a43032c5ca1291ff7bf56dce6aaebc950e8348b3cb90c905f8bcea"
