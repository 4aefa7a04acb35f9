# Writes what a test needs as bash: its strings, its files and its environment.
package Record;

use strict;
use warnings;
use Exporter 'import';
use File::Find;
use Time::HiRes ();

our @EXPORT = qw(quoted format_of contents files emit);

# The script goes to descriptor 3, since the tests' own drivers print on the others.
sub emit { open my $script, '>&', 3 or die "descriptor 3: $!"; print $script @_ }

sub quoted { "\$'" . ($_[0] =~ s/([^ -&(-\[\]-~])/sprintf '\\%03o', ord $1/ger) . "'" }

# A format from which printf makes these bytes, null bytes included.
sub format_of { "'" . ($_[0] =~ s/([^ -\$&(-\[\]-~])/sprintf '\\%03o', ord $1/ger =~ s/\\012/\\n/gr) . "'" }

sub contents {
    open my $file, '<:raw', $_[0] or return '';
    local $/;
    <$file> // '';
}

# Commands that make the present directory's files again, apart from those that match $skipped. With $timed, each is
# as old then as it is now.
sub files {
    my ($timed, $skipped) = @_;
    my ($script, $finish, $now, %names) = ('', '', int Time::HiRes::time);
    my $visit = sub {
        return if $_ eq '.' || defined $skipped && /$skipped/;
        my ($inode, $mode, $modified) = (Time::HiRes::lstat $_)[1, 2, 9];
        return unless defined $inode;
        my ($name, $usual) = (quoted($_), -d _ ? 0755 : -l _ ? 0777 : 0644);
        if    ($names{$inode}) { $script .= "ln $names{$inode} $name\n" }
        elsif (-l _)           { $script .= 'ln -s -- ' . quoted(readlink) . " $name\n" }
        elsif (-d _)           { $script .= "mkdir $name\n" }
        elsif (-p _)           { $script .= "mkfifo $name\n" }
        else                   { $script .= 'printf -- ' . format_of(contents $_) . " >$name\n" }
        $names{$inode} = $name;
        $finish = sprintf("chmod %05o %s\n", $mode & 07777, $name) . $finish if ($mode & 07777) != $usual;
        my $time = sprintf '$((now + %d)).%06d', int($modified) - $now, ($modified - int $modified) * 1e6;
        $finish = "touch -hd \@$time $name\n$finish" if $timed;
    };
    no warnings 'File::Find';
    find({ wanted => $visit, no_chdir => 1, preprocess => sub { sort @_ } }, '.');
    ($timed ? "now=\$((EPOCHSECONDS - 1))\n" : '') . $script . $finish;
}

1;
