"""The look of the review page."""

STYLE = """
body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;background:#f5f6f8;
 max-width:62rem;margin:0 auto;padding:1.5rem;overflow-wrap:anywhere}
h1{font-size:1.6rem;margin:0}
h2{font-size:1.1rem;margin:1.5rem 0 .6rem}
p{margin:.7rem 0 0}
small,.quiet{color:#596474;font-size:.82rem;font-weight:400;margin:0}
h2 small{margin-left:.4rem}
table{border-collapse:collapse}
.failed,.missing{--ink:#a3170f;--tint:#fde7e5}
.doubtful,.derived,.unchecked,.unquoted{--ink:#7a4b00;--tint:#fff1cf}
.found{--ink:#17633a;--tint:#e1f4e8}
.empty{--ink:#596474;--tint:#eceef2}
.badge{color:var(--ink);background:var(--tint);border-radius:1em;padding:.15em .7em;
 font-size:.8rem;font-weight:600;white-space:nowrap}
.summary{display:flex;flex-wrap:wrap;gap:.8rem 1.5rem;align-items:center;margin-top:.9rem}
.summary td{padding:.12rem .5rem .12rem 0;font-size:.82rem}
.summary td:first-child{text-align:right;font-weight:600;white-space:nowrap}
nav{display:flex;flex-wrap:wrap;gap:.5rem}
nav a{color:var(--ink,#596474);background:var(--tint,#eceef2);border-radius:8px;
 min-width:4.5rem;padding:.5rem .8rem;font-size:.82rem;text-decoration:none}
nav b{display:block;font-size:1.6rem;line-height:1.2}
details{background:#fff;border:1px solid #dde1e7;border-radius:8px;margin-bottom:.7rem;
 content-visibility:auto;contain-intrinsic-size:auto 30rem}
details:not([open]){contain-intrinsic-size:auto 2.6rem}
summary{padding:.6rem .9rem;cursor:pointer}
summary b{margin-right:.4rem;unicode-bidi:isolate}
summary small{float:right;margin-top:.15rem}
details p{margin:0;padding:.6rem .9rem;border-top:1px solid #e8ebef;white-space:pre-wrap}
.note{color:var(--ink,#7a4b00);background:var(--tint,#fffaec);font-size:.9rem}
details table{width:100%;table-layout:fixed}
details tr{border-top:1px solid #e8ebef;break-inside:avoid}
details th,details td{padding:.55rem .9rem;text-align:left}
details th{width:20%;font-weight:600;font-variant-numeric:tabular-nums}
details th+td{width:7.6rem;padding-inline:0}
tr:not(.found,.empty) th{box-shadow:inset 4px 0 var(--ink)}
details tr.missing{background:#fff8f7}
th div,q{white-space:pre-wrap}
th div+small{margin-top:.3rem}
tr small{display:block}
img{display:block;zoom:.75;max-width:100%;box-sizing:border-box;margin-bottom:.2rem;
 border:1px solid #dde1e7;border-radius:4px}
@media(max-width:40rem){body{padding:.7rem}summary small{float:none;display:block}
 details th,details td{display:block;width:auto!important;padding:.3rem .9rem!important}}
@media print{body{background:none}details{content-visibility:visible}}
"""
