# Lays out Perl's library as a sandbox sees it, without its tests and manuals. It runs in the directory of the build.

use v5.36;
use File::Basename qw(dirname);
use File::Find qw(find);
use File::Path qw(make_path remove_tree);

my $root = "$ENV{OUT}/root";

sub install ($from, $to) {
    open my $input, '<:raw', $from or die "$from: $!\n";
    my $text = do { local $/; <$input> };
    # Config.pm names the tools that built it.
    $text =~ s{\Q$ENV{SYSROOT}\E(?:/bin/)?|\Q$ENV{NATIVE}\E/}{}g;
    # A manual that follows the code, unless the module may read what is there.
    $text =~ s{^__END__\n\s*^=\w.*}{}ms if $text !~ /\b(?:AutoLoader|SelfLoader|DATA)\b/;
    make_path dirname "$root/$to";
    open my $output, '>:raw', "$root/$to" or die "$to: $!\n";
    print {$output} $text;
    close $output or die "$to: $!\n";
}

remove_tree $root;
find {
    no_chdir => 1,
    wanted   => sub {
        return if !/\.p[lm]\z/ || m{/t/|/ExtUtils/|/unicore/|/buildcustomize\.pl\z};
        install $_, s{^lib/}{usr/lib/perl5/}r;
    },
}, 'lib';
# Perl is offered under either this licence or the GPL.
install 'Artistic', 'usr/share/doc/perl/copyright';
