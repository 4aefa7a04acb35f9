# Recorded from git 2.47.

#### commits as mails
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git config format.signature bye; seq 9 >a; c one; sed -i 1s/1/x/ a; c $'two: a change\n\nFrom the body.'; git mv a b; GIT_AUTHOR_NAME='Zoë, Z' c 'trois é'; git notes add -m remark
t format-patch HEAD~2; cat 000*; t format-patch --stdout -1 -s --notes -v2 --rfc --to=a@b --cc=c@d --cc=e@f --base=HEAD~; t format-patch -k -p --stdout --zero-commit --from HEAD~; t format-patch HEAD
t format-patch -o out --cover-letter --in-reply-to='<id@x>' HEAD~2; cat out/0000*; t format-patch --root -N --suffix=.txt HEAD~2; t format-patch -k -n HEAD~
git config branch.main.description $'Title\n\nText.'; t format-patch --stdout --cover-letter --cover-from-description=subject -1 | head -9
## status: 0
## stdout-escaped:
> format-patch HEAD~2\n
0001-two-a-change.patch\n
0002-trois.patch\n
From adb56bca42ce0bc47189d633edd3914eae7f66e9 Mon Sep 17 00:00:00 2001\n
From: Ann <ann@example.com>\n
Date: Tue, 14 Nov 2023 23:13:20 +0100\n
Subject: [PATCH 1/2] two: a change\n
\n
From the body.\n
---\n
 a | 2 +-\n
 1 file changed, 1 insertion(+), 1 deletion(-)\n
\n
diff --git a/a b/a\n
index 0719398..1723be1 100644\n
--- a/a\n
+++ b/a\n
@@ -1,4 +1,4 @@\n
-1\n
+x\n
 2\n
 3\n
 4\n
-- \n
bye\n
\n
From c9c8fd612f1145325f93b327fdc85510350eda7a Mon Sep 17 00:00:00 2001\n
From: =?UTF-8?q?Zo=C3=AB=2C=20Z?= <ann@example.com>\n
Date: Tue, 14 Nov 2023 23:13:20 +0100\n
Subject: [PATCH 2/2] =?UTF-8?q?trois=20=C3=A9?=\n
MIME-Version: 1.0\n
Content-Type: text/plain; charset=UTF-8\n
Content-Transfer-Encoding: 8bit\n
\n
---\n
 a => b | 0\n
 1 file changed, 0 insertions(+), 0 deletions(-)\n
 rename a => b (100%)\n
\n
diff --git a/a b/b\n
similarity index 100%\n
rename from a\n
rename to b\n
-- \n
bye\n
\n
> format-patch --stdout -1 -s --notes -v2 --rfc --to=a@b --cc=c@d --cc=e@f --base=HEAD~\n
From c9c8fd612f1145325f93b327fdc85510350eda7a Mon Sep 17 00:00:00 2001\n
From: =?UTF-8?q?Zo=C3=AB=2C=20Z?= <ann@example.com>\n
Date: Tue, 14 Nov 2023 23:13:20 +0100\n
Subject: [RFC PATCH v2] =?UTF-8?q?trois=20=C3=A9?=\n
MIME-Version: 1.0\n
Content-Type: text/plain; charset=UTF-8\n
Content-Transfer-Encoding: 8bit\n
To: a@b\n
Cc: c@d,\n
    e@f\n
\n
Signed-off-by: Ann <ann@example.com>\n
---\n
\n
Notes:\n
    remark\n
\n
 a => b | 0\n
 1 file changed, 0 insertions(+), 0 deletions(-)\n
 rename a => b (100%)\n
\n
diff --git a/a b/b\n
similarity index 100%\n
rename from a\n
rename to b\n
\n
base-commit: adb56bca42ce0bc47189d633edd3914eae7f66e9\n
-- \n
bye\n
\n
> format-patch -k -p --stdout --zero-commit --from HEAD~\n
From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001\n
From: Ann <ann@example.com>\n
Date: Tue, 14 Nov 2023 23:13:20 +0100\n
Subject: =?UTF-8?q?trois=20=C3=A9?=\n
MIME-Version: 1.0\n
Content-Type: text/plain; charset=UTF-8\n
Content-Transfer-Encoding: 8bit\n
\n
From: Zoë, Z <ann@example.com>\n
\n
\n
diff --git a/a b/b\n
similarity index 100%\n
rename from a\n
rename to b\n
-- \n
bye\n
\n
> format-patch HEAD\n
> format-patch -o out --cover-letter --in-reply-to=<id@x> HEAD~2\n
out/0000-cover-letter.patch\n
out/0001-two-a-change.patch\n
out/0002-trois.patch\n
From c9c8fd612f1145325f93b327fdc85510350eda7a Mon Sep 17 00:00:00 2001\n
In-Reply-To: <id@x>\n
References: <id@x>\n
From: Ann <ann@example.com>\n
Date: Tue, 14 Nov 2023 23:13:20 +0100\n
Subject: [PATCH 0/2] *** SUBJECT HERE ***\n
MIME-Version: 1.0\n
Content-Type: text/plain; charset=UTF-8\n
Content-Transfer-Encoding: 8bit\n
\n
*** BLURB HERE ***\n
\n
Ann (1):\n
  two: a change\n
\n
Zoë, Z (1):\n
  trois é\n
\n
 a => b | 2 +-\n
 1 file changed, 1 insertion(+), 1 deletion(-)\n
 rename a => b (88%)\n
\n
-- \n
bye\n
\n
> format-patch --root -N --suffix=.txt HEAD~2\n
0001-one.txt\n
> format-patch -k -n HEAD~\n
fatal: options '-n' and '-k' cannot be used together\n
[128]\n
> format-patch --stdout --cover-letter --cover-from-description=subject -1\n
From c9c8fd612f1145325f93b327fdc85510350eda7a Mon Sep 17 00:00:00 2001\n
From: Ann <ann@example.com>\n
Date: Tue, 14 Nov 2023 23:13:20 +0100\n
Subject: [PATCH 0/1] Title\n
MIME-Version: 1.0\n
Content-Type: text/plain; charset=UTF-8\n
Content-Transfer-Encoding: 8bit\n
\n

#### mails as commits
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git branch old; sed -i 1s/1/x/ a; c $'two\n\nWith a body.'; printf '\0' >bin; GIT_AUTHOR_NAME='Zoë, Z' c 'trois é'; git format-patch --stdout old >/tmp/box; git switch -q old
t am /tmp/box; t diff main; t log --format='%h %an %ad%n%B'; t reflog -2; git reset -q --hard ORIG_HEAD; t am -s -q </tmp/box; t log -1 --format=%B; t am --continue; echo text >/tmp/text; t am /tmp/text
## status: 0
## stdout:
> am /tmp/box
Applying: two
Applying: trois é
> diff main
> log --format=%h %an %ad%n%B
849cf59 Zoë, Z Tue Nov 14 23:13:20 2023 +0100
trois é

3751382 Ann Tue Nov 14 23:13:20 2023 +0100
two

With a body.

5e50fbf Ann Tue Nov 14 23:13:20 2023 +0100
one

> reflog -2
849cf59 HEAD@{0}: am: trois é
3751382 HEAD@{1}: am: two
> am -s -q
> log -1 --format=%B
trois é

Signed-off-by: Ann <ann@example.com>

> am --continue
fatal: Resolve operation not in progress, we are not resuming.
[128]
> am /tmp/text
Patch format detection failed.
[128]

#### a patch that does not apply
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git branch old; sed -i 2s/2/x/ a; c two; echo b >b; c three; git format-patch --stdout old >/tmp/box; git switch -q old; sed -i 4s/4/y/ a; c near
t am /tmp/box; t status; (cd .git/rebase-apply; tail next last author-script final-commit threeway keep); t am --continue; t am /tmp/box; t am --skip; t log --oneline; git reset -q --hard HEAD~
t am -3 /tmp/box; git reset -q --hard HEAD~2; sed -i 2s/2/z/ a; c clash; t am -3 /tmp/box; cat a; t am --abort; t status -s; git am -3 /tmp/box >/dev/null 2>&1; git add a; t am --continue; t log --oneline
git reset -q --hard HEAD~3; t rebase --apply main; t log --oneline; t reflog -3
## status: 0
## stdout:
> am /tmp/box
error: patch failed: a:1
error: a: patch does not apply
hint: Use 'git am --show-current-patch=diff' to see the failed patch
hint: When you have resolved this problem, run "git am --continue".
hint: If you prefer to skip this patch, run "git am --skip" instead.
hint: To restore the original branch and stop patching, run "git am --abort".
hint: Disable this message with "git config advice.mergeConflict false"
Applying: two
Patch failed at 0001 two
[128]
> status
On branch old
You are in the middle of an am session.
  (fix conflicts and then run "git am --continue")
  (use "git am --skip" to skip this patch)
  (use "git am --abort" to restore the original branch)

nothing to commit, working tree clean
==> next <==
1

==> last <==
2

==> author-script <==
GIT_AUTHOR_NAME='Ann'
GIT_AUTHOR_EMAIL='ann@example.com'
GIT_AUTHOR_DATE='Tue, 14 Nov 2023 23:13:20 +0100'

==> final-commit <==
two

==> threeway <==
f

==> keep <==
f
> am --continue
hint: When you have resolved this problem, run "git am --continue".
hint: If you prefer to skip this patch, run "git am --skip" instead.
hint: To restore the original branch and stop patching, run "git am --abort".
hint: Disable this message with "git config advice.mergeConflict false"
Applying: two
No changes - did you forget to use 'git add'?
If there is nothing left to stage, chances are that something else
already introduced the same changes; you might want to skip this patch.
[128]
> am /tmp/box
fatal: previous rebase directory .git/rebase-apply still exists but mbox given.
[128]
> am --skip
Applying: three
> log --oneline
8eabc08 three
f97462a near
5e50fbf one
> am -3 /tmp/box
Applying: two
Using index info to reconstruct a base tree...
M	a
Falling back to patching base and 3-way merge...
Auto-merging a
Applying: three
> am -3 /tmp/box
Applying: two
Using index info to reconstruct a base tree...
M	a
Falling back to patching base and 3-way merge...
Auto-merging a
CONFLICT (content): Merge conflict in a
error: Failed to merge in the changes.
hint: Use 'git am --show-current-patch=diff' to see the failed patch
hint: When you have resolved this problem, run "git am --continue".
hint: If you prefer to skip this patch, run "git am --skip" instead.
hint: To restore the original branch and stop patching, run "git am --abort".
hint: Disable this message with "git config advice.mergeConflict false"
Patch failed at 0001 two
[128]
1
<<<<<<< HEAD
z
=======
x
>>>>>>> two
3
y
5
6
7
8
9
> am --abort
> status -s
> am --continue
Applying: two
Applying: three
> log --oneline
7ad58f5 three
abf7c11 two
57b1251 clash
f97462a near
5e50fbf one
> rebase --apply main
First, rewinding head to replay your work on top of it...
Applying: near
Using index info to reconstruct a base tree...
M	a
Falling back to patching base and 3-way merge...
Auto-merging a
> log --oneline
f05c00c near
28af39d three
65da241 two
5e50fbf one
> reflog -3
f05c00c HEAD@{0}: rebase (finish): returning to refs/heads/old
f05c00c HEAD@{1}: rebase (pick): near
28af39d HEAD@{2}: rebase (start): checkout main

#### encodings, scissors and headers in the body
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; printf 'From: =?ISO-8859-1?Q?Andr=E9?= <x@y>\nDate: Tue, 14 Nov 2023 23:13:20 +0100\nSubject: Re: [PATCH 1/2] long\n subject\nContent-Transfer-Encoding: quoted-printable\n\nchat\n-- >8 --\nSubject: inner\n\nsoft=\nbreak =3D\n---\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n' >/tmp/mail
t am /tmp/mail; t log -1 --format=%an%n%ad%n%B; git reset -q --hard HEAD~; t am -c /tmp/mail; t log -1 --format=%B
printf 'From: A <a@b>\nDate: Tue, 14 Nov 2023 23:13:20 +0100\nSubject: nothing\n\ntext\n' >/tmp/none; t am /tmp/none; t status; t am --allow-empty; t am --empty=drop /tmp/none
## status: 0
## stdout:
> am /tmp/mail
Applying: long subject
> log -1 --format=%an%n%ad%n%B
André
Tue Nov 14 23:13:20 2023 +0100
long subject

chat
-- >8 --
Subject: inner

softbreak =

> am -c /tmp/mail
Applying: inner
> log -1 --format=%B
inner

softbreak =

> am /tmp/none
hint: When you have resolved this problem, run "git am --continue".
hint: If you prefer to skip this patch, run "git am --skip" instead.
hint: To record the empty patch as an empty commit, run "git am --allow-empty".
hint: To restore the original branch and stop patching, run "git am --abort".
hint: Disable this message with "git config advice.mergeConflict false"
Patch is empty.
[128]
> status
On branch main
You are in the middle of an am session.
The current patch is empty.
  (use "git am --skip" to skip this patch)
  (use "git am --allow-empty" to record this patch as an empty commit)
  (use "git am --abort" to restore the original branch)

nothing to commit, working tree clean
> am --allow-empty
Applying: nothing
No changes - recorded it as an empty commit.
> am --empty=drop /tmp/none
Skipping: nothing

#### a patch is attached, or compared with its previous version
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; git checkout -qb old; save f two; git checkout -q main; save f three
t format-patch -1 --stdout --attach=part; t format-patch -1 --stdout --no-signature -v2 --interdiff=old
## status: 0
## stdout:
> format-patch -1 --stdout --attach=part
From 2f277fc920b4d964b991882282fff1321d4ddde5 Mon Sep 17 00:00:00 2001
From: Ann <ann@example.com>
Date: Tue, 14 Nov 2023 23:13:20 +0100
Subject: [PATCH] three
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="------------part"

This is a multi-part message in MIME format.
--------------part
Content-Type: text/plain; charset=UTF-8; format=fixed
Content-Transfer-Encoding: 8bit

---
 f | 1 +
 1 file changed, 1 insertion(+)


--------------part
Content-Type: text/x-patch; name="0001-three.patch"
Content-Transfer-Encoding: 8bit
Content-Disposition: attachment; filename="0001-three.patch"

diff --git a/f b/f
index 5626abf..4c7442b 100644
--- a/f
+++ b/f
@@ -1 +1,2 @@
 one
+three

--------------part--


> format-patch -1 --stdout --no-signature -v2 --interdiff=old
From 2f277fc920b4d964b991882282fff1321d4ddde5 Mon Sep 17 00:00:00 2001
From: Ann <ann@example.com>
Date: Tue, 14 Nov 2023 23:13:20 +0100
Subject: [PATCH v2] three

---
 f | 1 +
 1 file changed, 1 insertion(+)

diff --git a/f b/f
index 5626abf..4c7442b 100644
--- a/f
+++ b/f
@@ -1 +1,2 @@
 one
+three

Interdiff against v1:
  diff --git a/f b/f
  index 814f4a4..4c7442b 100644
  --- a/f
  +++ b/f
  @@ -1,2 +1,2 @@
   one
  -two
  +three
